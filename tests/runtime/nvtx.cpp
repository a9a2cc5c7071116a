// With CUPRIM_NVTX, each call has a range. This program is its own profiler: NVTX calls
// `hook_in` before its first range.
#define CUPRIM_NVTX
#include <cuprim/grouping.hpp>

#include "support/test.hpp"

namespace {

std::string ranges;  // the outermost ones
int depth = 0;

nvtxDomainHandle_t create_domain(const char* name) {
  ranges += std::string(name) + ": ";
  return nullptr;
}

int push(nvtxDomainHandle_t /*domain*/, const nvtxEventAttributes_t* event) {
  if (depth++ == 0) ranges += std::string(event->message.ascii) + "(";
  return 0;
}

int pop(nvtxDomainHandle_t /*domain*/) {
  if (--depth == 0) ranges += ") ";
  return 0;
}

int hook_in(NvtxGetExportTableFunc_t export_table) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
  *table[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create_domain);
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

}  // namespace

CPU_TEST("each call has a range with its name, which ends if it throws") {
  InitializeInjectionNvtx2_fnptr = hook_in;
  const cuprim::cpu ex;
  std::vector<int> keys(4);
  std::vector<float> out(4);
  cuprim::iota(ex, keys, 0);
  cuprim::bincount(ex, cuprim::distinct_keys(ex, keys).indices(), out);
  CHECK(cuprim::sum_exact(ex, out) == 4);
  CHECK_THROWS_AS(cuprim::scatter_add(ex, keys, out, out), cuprim::argument_error);
  CHECK(ranges == "cuprim: iota() distinct_keys() bincount() sum_exact() scatter_add() ");
}
