// With CUPRIM_NVTX defined, each call shows by name in Nsight, in the domain "cuprim".
#pragma once

#include <cuprim/core/config.hpp>

#ifdef CUPRIM_NVTX
#include <nvtx3/nvToolsExt.h>

namespace cuprim::detail {

class nvtx_range {
 public:
  CUPRIM_DETAIL_LOCAL explicit nvtx_range(const char* name) {
    nvtxEventAttributes_t event{};
    event.version = NVTX_VERSION;
    event.size = sizeof(event);
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = name;
    ::nvtxDomainRangePushEx(domain(), &event);
  }
  CUPRIM_DETAIL_LOCAL ~nvtx_range() { ::nvtxDomainRangePop(domain()); }

  nvtx_range(const nvtx_range&) = delete;
  nvtx_range& operator=(const nvtx_range&) = delete;

 private:
  CUPRIM_DETAIL_LOCAL static nvtxDomainHandle_t domain() {
    static auto* const handle = ::nvtxDomainCreateA("cuprim");
    return handle;
  }
};

}  // namespace cuprim::detail

/// Names the rest of the scope.
#define CUPRIM_DETAIL_CALL_RANGE(name) const ::cuprim::detail::nvtx_range call_range(name)
#else
#define CUPRIM_DETAIL_CALL_RANGE(name) static_cast<void>(0)
#endif
