#include "stream.h"

#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include "device.h"
#include "memory.h"

namespace ttk::runtime {
namespace {

using Clock = std::chrono::steady_clock;

struct Stream {
  int32_t device;
  std::vector<Task> tasks;
};

struct Event {
  std::optional<Clock::time_point> reached;
};

Handles<Stream> streams("stream", ACL_ERROR_RT_INVALID_HANDLE);
Handles<Event> events("event", ACL_ERROR_RT_INVALID_HANDLE);

Stream& own_stream(aclrtStream handle) {
  Stream& stream = *streams.at(handle);
  require(stream.device == current_device(), ACL_ERROR_RT_STREAM_CONTEXT, "the stream belongs to another device");
  return stream;
}

}  // namespace

void enqueue(aclrtStream stream, Task task) { own_stream(stream).tasks.push_back(std::move(task)); }

}  // namespace ttk::runtime

using namespace ttk::runtime;

aclError aclrtCreateStream(aclrtStream* stream) {
  return on_device([&](int32_t device) { *stream = streams.add(std::make_shared<Stream>(Stream{device, {}})); });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return on_device([&](int32_t) {
    require(own_stream(stream).tasks.empty(), ACL_ERROR_RT_PARAM_INVALID, "the stream still has work to do");
    streams.take(stream);
  });
}

aclError aclrtSynchronizeStream(aclrtStream stream) { return aclrtSynchronizeStreamWithTimeout(stream, -1); }

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds) {
  return on_device([&](int32_t) {
    require(milliseconds == -1 || milliseconds > 0, ACL_ERROR_INVALID_PARAM, "a time-out is -1, or above 0");
    for (const Task& task : std::exchange(own_stream(stream).tasks, {})) task(std::max(milliseconds, 0) / 1e3);
  });
}

aclError aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t size, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return on_device([&](int32_t) {
    check_copy(to, capacity, from, size, kind);
    enqueue(stream, [=](double) {
      require(aclrtMemcpy(to, capacity, from, size, kind) == ACL_SUCCESS, ACL_ERROR_RT_PARAM_INVALID,
              "memory was freed while a copy to or from it was queued");
    });
  });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) {
  return on_device([&](int32_t) { *event = events.add(std::make_shared<Event>()); });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return on_device([&](int32_t) { events.take(event); });
}

aclError aclrtRecordEvent(aclrtEvent handle, aclrtStream stream) {
  return on_device([&](int32_t) {
    const auto event = events.at(handle);
    event->reached.reset();
    enqueue(stream, [event](double) { event->reached = Clock::now(); });
  });
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return on_device([&](int32_t) {
    const auto from = events.at(start)->reached, to = events.at(end)->reached;
    require(from && to, ACL_ERROR_RT_PARAM_INVALID, "an event has not been reached: synchronise its stream first");
    *milliseconds = std::chrono::duration<float, std::milli>(*to - *from).count();
  });
}
