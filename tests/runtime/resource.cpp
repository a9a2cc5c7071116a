// The signatures that a resource may have. No memory is touched, so no GPU is needed.
#include <stdexcept>

#include "support/test.hpp"

namespace {

/// As `rmm::cuda_stream_view` and `cuda::stream_ref`.
struct stream_view {
  stream_view(cudaStream_t given) : stream(given) {}
  stream_view(int) = delete;
  stream_view(std::nullptr_t) = delete;

  cudaStream_t stream;
};

struct call_log {
  void* note(const char* name, stream_view on, std::size_t bytes, std::size_t alignment) {
    calls += cuprim::detail::message(
        {name, on.stream == cudaStreamPerThread ? " " : " elsewhere ", bytes, " ", alignment, ";"});
    return this;
  }
  const char* free_of(const void* memory) const { return memory == this ? "free" : "bad free"; }

  std::string calls;
};

struct as_in_early_rmm : call_log {
  void* allocate(std::size_t bytes, stream_view on) { return note("take", on, bytes, 256); }
  void deallocate(void* p, std::size_t bytes, stream_view on) { note(free_of(p), on, bytes, 256); }
};

struct as_in_cccl_2 : call_log {
  void* allocate(std::size_t bytes, std::size_t alignment) = delete;
  void* allocate_async(std::size_t bytes, std::size_t alignment, stream_view on) {
    return note("take", on, bytes, alignment);
  }
  void deallocate_async(void* p, std::size_t bytes, std::size_t alignment, stream_view on) {
    note(free_of(p), on, bytes, alignment);
  }
};

struct as_in_cccl_3_2 : call_log {
  void* allocate(stream_view on, std::size_t bytes, std::size_t alignment) {
    if (bytes == 1) throw std::runtime_error("pool.h:1 out of memory(2): Failed to allocate");
    if (bytes == 2) throw std::runtime_error("pool.h:1 invalid argument(1): Failed to allocate");
    return note("take", on, bytes, alignment);
  }
  void deallocate(stream_view on, void* p, std::size_t bytes, std::size_t alignment) {
    note(free_of(p), on, bytes, alignment);
  }
};

/// As RMM's and CCCL's `resource_ref`. It forgets its resource when it dies, so a dangling one
/// shows.
struct comparable_handle {
  as_in_cccl_3_2* resource;

  ~comparable_handle() { *static_cast<as_in_cccl_3_2* volatile*>(&resource) = nullptr; }
  void* allocate(stream_view on, std::size_t bytes, std::size_t alignment) {
    return resource != nullptr ? resource->allocate(on, bytes, alignment) : nullptr;
  }
  void deallocate(stream_view, void*, std::size_t, std::size_t) {}
  bool operator==(const comparable_handle& other) const { return resource == other.resource; }
};

struct constant_handle {
  as_in_early_rmm* resource;

  [[nodiscard]] void* allocate(std::size_t bytes, stream_view on) const {
    return resource != nullptr ? resource->allocate(bytes, on) : nullptr;
  }
  void deallocate(void*, std::size_t, stream_view) const {}
};

template <class Handle>
void check_handle() {
  std::remove_pointer_t<decltype(Handle::resource)> resource;
  Handle named{&resource};
  const cuprim::resource_ref refs[] = {named, std::as_const(named), Handle{&resource}};
  named.resource = nullptr;
  for (const cuprim::resource_ref& each : refs) CHECK(each.allocate(100, nullptr) == &resource);
}

template <class Resource>
std::string calls_to() {
  Resource resource;
  const cuprim::resource_ref ref(resource);
  ref.deallocate(ref.allocate(100, cudaStreamPerThread), 100, cudaStreamPerThread);
  return resource.calls;
}

}  // namespace

CPU_TEST("a resource may have the signatures of RMM or of CCCL") {
  const std::string expected = "take 100 256;free 100 256;";
  CHECK(calls_to<as_in_early_rmm>() == expected);
  CHECK(calls_to<as_in_cccl_2>() == expected);
  CHECK(calls_to<as_in_cccl_3_2>() == expected);
}

CPU_TEST("of CCCL's errors, only a lack of memory becomes out_of_memory") {
  as_in_cccl_3_2 resource;
  const cuprim::resource_ref ref(resource);
  const auto failure = [&](std::size_t bytes) { static_cast<void>(ref.allocate(bytes, nullptr)); };
  CHECK_THROWS_AS(failure(1), cuprim::out_of_memory);
  CHECK_THROWS_WITH(failure(2), "pool.h:1 invalid argument(1): Failed to allocate");
}

CPU_TEST("handles of resources are kept by value") {
  check_handle<comparable_handle>();
  check_handle<constant_handle>();
}
