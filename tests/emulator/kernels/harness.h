// Many small kernels in one library, chosen by name, so that the tests share their compiles.
#include "kernel_operator.h"

using namespace AscendC;

struct Request {
  int64_t xBytes, zBytes, yBytes;
  int64_t n[12];
  char name[1];
};

template <HardEvent event>
void Sync() {
  SetFlag<event>(0);
  WaitFlag<event>(0);
}

template <typename T, typename Y = T>
struct Kernel {
  explicit Kernel(uint8_t* const* slots) : request(*reinterpret_cast<Request*>(slots[4])), n(request.n) {
    x.SetGlobalBuffer(reinterpret_cast<T*>(slots[0]));
    z.SetGlobalBuffer(reinterpret_cast<T*>(slots[1]));
    y.SetGlobalBuffer(reinterpret_cast<Y*>(slots[2]));
    workspace.SetGlobalBuffer(reinterpret_cast<T*>(slots[3]));
  }

  template <typename U = T>
  LocalTensor<U> Allocate(uint32_t bytes) {
    TBuf<> buffer;
    pipe.InitBuffer(buffer, bytes);
    return buffer.Get<U>();
  }

  template <typename U>
  LocalTensor<U> Load(GlobalTensor<U> source, uint32_t bytes) {
    LocalTensor<U> tensor = Allocate<U>(bytes);
    DataCopyPad(tensor, source, DataCopyExtParams{1, bytes, 0, 0, 0}, {});
    Sync<HardEvent::MTE2_V>();
    return tensor;
  }

  void Store(LocalTensor<Y> tensor) {
    Sync<HardEvent::V_MTE3>();
    DataCopyPad(y, tensor, DataCopyExtParams{1, uint32_t(request.yBytes), 0, 0, 0});
  }

  const Request& request;
  const int64_t* n;
  const uint32_t count = request.xBytes / sizeof(T);
  const int64_t core = GetBlockIdx();
  GlobalTensor<T> x, z, workspace;
  GlobalTensor<Y> y;
  TPipe pipe;
};

// x and z arrive as a and b. The result is out, which starts as zeros.
template <typename T, typename Y = T>
struct Calculation : Kernel<T, Y> {
  using Kernel<T, Y>::Kernel;
  LocalTensor<T> a = this->Load(this->x, this->request.xBytes), b = this->Load(this->z, this->request.zBytes);
  LocalTensor<Y> out = Zeros();

  ~Calculation() { this->Store(out); }

  LocalTensor<Y> Zeros() {
    auto words = this->template Allocate<int32_t>(this->request.yBytes + 256);
    Duplicate(words, 0, words.GetSize());
    return words.template ReinterpretCast<Y>();
  }
};

struct Entry {
  Entry(const char* name, void (*run)(uint8_t* const*)) : name(name), run(run), next(std::exchange(first, this)) {}
  static inline Entry* first = nullptr;
  const char* name;
  void (*run)(uint8_t* const*);
  Entry* next;
};

#define DEFINE(name, ...)                                                               \
  struct name##_kernel : __VA_ARGS__ {                                                  \
    explicit name##_kernel(uint8_t* const* slots) : __VA_ARGS__(slots) {}               \
    void Run();                                                                         \
  };                                                                                    \
  Entry name##_entry(#name, [](uint8_t* const* slots) { name##_kernel(slots).Run(); }); \
  void name##_kernel::Run()
#define KERNEL(name) DEFINE(name, Kernel<float>)
#define CALCULATION(name, ...) DEFINE(name, Calculation<__VA_ARGS__>)

// Calls visit(T()) with the type at this index.
template <typename... Types, typename Visit>
void WithType(int64_t index, Visit visit) {
  ((index-- == 0 ? visit(Types()) : void()), ...);
}

static void Dispatch(uint8_t* const* slots) {
  for (Entry* entry = Entry::first; entry; entry = entry->next) {
    if (std::strcmp(entry->name, reinterpret_cast<Request*>(slots[4])->name) == 0) return entry->run(slots);
  }
  Trap();
}

#ifdef SOC_NAME
extern "C" [[gnu::visibility("default")]] const ttk::emulator::Kernel ttk_kernel = {SOC_NAME, Dispatch};
#else
#define ttk_call_entry Dispatch  // CubeBuild exports it
#endif
