// How the CPU runtime refuses a call that a card's runtime would refuse, or would silently get wrong.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "ttk/operator_api.h"

namespace ttk::runtime {

struct Refusal {
  aclError code;
  std::string message;
};

inline void require(bool condition, aclError code, const char* message) {
  if (!condition) throw Refusal{code, message};
}

// Runs the body of an exported function, one at a time, and turns a refusal into its code and message.
template <typename Body>
aclError checked(std::recursive_mutex& mutex, Body body) {
  const std::lock_guard lock(mutex);
  try {
    body();
    return ACL_SUCCESS;
  } catch (const Refusal& refusal) {
    return ttkRefuse(refusal.code, refusal.message.c_str());
  }
}

// Owns the objects behind one kind of handle, so that a stale or foreign handle is refused rather than followed.
template <typename T>
class Handles {
 public:
  Handles(const char* kind, aclError stale) : kind_(kind), stale_(stale) {}

  T* add(std::shared_ptr<T> object) { return objects_.emplace(object.get(), object).first->second.get(); }

  const std::shared_ptr<T>& at(const void* handle) const {
    const auto found = objects_.find(handle);
    if (found == objects_.end()) throw Refusal{stale_, std::string("this ") + kind_ + " is unknown, or was destroyed"};
    return found->second;
  }

  std::shared_ptr<T> take(const void* handle) {
    auto object = at(handle);
    objects_.erase(handle);
    return object;
  }

  size_t size() const { return objects_.size(); }

 private:
  const char* kind_;
  aclError stale_;
  std::unordered_map<const void*, std::shared_ptr<T>> objects_;
};

}  // namespace ttk::runtime
