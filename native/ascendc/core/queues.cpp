// TQue: each buffer goes from idle to held, to queued, to held and back. EnQue and FreeTensor set an event, which
// DeQue and the next AllocTensor wait for.
#include "memory.h"

namespace ttk::emulator {
namespace {

using State = Queue::State;

Place whole(const Queue::Slot& slot) { return place_of(slot.buffer, 0, slot.buffer.region->size); }
std::string name_of(const Queue& queue) { return name_of(*queue.slots[0].buffer.region); }

constexpr const char* kFollowTheOrder =
    "Each tensor goes through AllocTensor, EnQue, DeQue and FreeTensor, once each and in that order.";

[[noreturn]] void misuse(const std::string& message, const char* next_step, const Queue::Slot* slot = nullptr) {
  Finding finding{"queue_misuse", message, next_step};
  if (slot) finding.place = whole(*slot), finding.other_site = slot->site;
  fail(std::move(finding));
}

Queue& initialised(const char* api, Queue* queue) {
  if (!queue || queue->slots.empty())
    misuse(text(api, " is called on a queue that has no buffers"), "Call InitBuffer on the queue first.");
  return *queue;
}

Queue::Slot& busy_slot(const char* api, Queue& queue, Local tensor) {
  for (Queue::Slot& slot : queue.slots) {
    if (slot.buffer.region != tensor.region) continue;
    if (slot.state != State::kIdle) return slot;
    misuse(text(api, " is given a tensor of ", name_of(queue), " that is already free"), kFollowTheOrder, &slot);
  }
  misuse(text(api, " on ", name_of(queue), " is given a tensor ",
              tensor.region ? "of " + name_of(*tensor.region) : "that was never allocated"),
         "Return each tensor to the queue that it came from.", &queue.slots[0]);
}

void hand_over(Queue::Slot& slot, State state, Route route) {
  slot = {slot.buffer, state, this_run().sites.here(), this_core().pipes.signal(route.producer), route.consumer};
}

Local take(Queue::Slot& slot) {
  this_core().pipes.wait(slot.receiver, slot.handed);
  slot.state = State::kHeld;
  slot.site = this_run().sites.here();
  return slot.buffer;
}

}  // namespace

Queue* make_queue(Route route, int depth) { return &this_core().queues.emplace_back(Queue{route, depth, {}, {}}); }

void add_buffer(Queue* queue, Local buffer) { queue->slots.push_back({buffer}); }

Local alloc_tensor(Queue* handle) {
  Queue& queue = initialised("AllocTensor", handle);
  for (size_t tried = 0; tried < queue.slots.size(); ++tried) {
    Queue::Slot& slot = queue.slots[queue.cursor++ % queue.slots.size()];
    if (slot.state == State::kIdle) return take(slot);
  }
  misuse(text("AllocTensor finds none of the ", queue.slots.size(), " buffers of ", name_of(queue),
              " free, so a device would hang"),
         "Call FreeTensor on each tensor after its last use, or give the queue more buffers.", &queue.slots[0]);
}

void enqueue(Queue* handle, Local tensor, Route route) {
  Queue& queue = initialised("EnQue", handle);
  Queue::Slot& slot = busy_slot("EnQue", queue, tensor);
  if (std::count(queue.queued.begin(), queue.queued.end(), &slot - queue.slots.data()))
    misuse(text("EnQue is given a tensor of ", name_of(queue), " that is still in the queue"), kFollowTheOrder, &slot);
  if (queue.depth > 0 && queue.queued.size() >= size_t(queue.depth)) {
    misuse(text("EnQue overfills ", name_of(queue), ", whose depth is ", queue.depth),
           "Call DeQue first, or raise the queue's depth.", &slot);
  }
  hand_over(slot, State::kQueued, route);
  queue.queued.push_back(&slot - queue.slots.data());
}

Local dequeue(Queue* handle) {
  Queue& queue = initialised("DeQue", handle);
  if (queue.queued.empty())
    misuse(text("DeQue finds ", name_of(queue), " empty"), "Call EnQue before each DeQue.", &queue.slots[0]);
  Queue::Slot& slot = queue.slots[queue.queued.front()];
  if (slot.state != State::kQueued)
    misuse(text("DeQue finds a tensor of ", name_of(queue), " that was freed while in the queue"), kFollowTheOrder,
           &slot);
  queue.queued.pop_front();
  return take(slot);
}

void free_tensor(Queue* handle, Local tensor) {
  Queue& queue = initialised("FreeTensor", handle);
  Queue::Slot& slot = busy_slot("FreeTensor", queue, tensor);
  // A device frees the buffer and leaves its entry in the queue, which does harm only if the queue is used again.
  if (slot.state == State::kQueued && is_new_warning("queue_misuse")) {
    warn({"queue_misuse", text("FreeTensor is given a tensor of ", name_of(queue), " that is still in the queue"),
          kFollowTheOrder, whole(slot)});
  }
  hand_over(slot, State::kIdle, {queue.route.consumer, queue.route.producer});
}

QueueCounts count_buffers(Queue* queue) {
  if (!queue) return {0, 0};
  const auto is_idle = [](const Queue::Slot& slot) { return slot.state == State::kIdle; };
  return {int32_t(queue->queued.size()), int32_t(std::count_if(queue->slots.begin(), queue->slots.end(), is_idle))};
}

void check_queues_at_exit() {
  for (const Queue& queue : this_core().queues) {
    for (const Queue::Slot& slot : queue.slots) {
      if (slot.state == State::kIdle || !is_new_warning("queue_misuse", slot.site)) continue;
      warn({"queue_misuse",
            text("a tensor of ", name_of(queue), " is never ", slot.state == State::kHeld ? "freed" : "dequeued"),
            "Finish each tensor with DeQue and FreeTensor; with more tiles the queue would run dry.",
            whole(slot),
            {},
            slot.site});
    }
  }
}

}  // namespace ttk::emulator
