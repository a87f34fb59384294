// This program is its own NVTX tool.
#include <nvtx3/nvToolsExt.h>

#include "cpu/backend.h"
#include "ir/ops/reductions.h"
#include "runtime/support.h"

namespace hotgraph::runtime {
namespace {

/// Each range as its name and a pair of brackets around those inside it.
thread_local std::string ranges;

int push(nvtxDomainHandle_t /*domain*/, const nvtxEventAttributes_t* range) {
  ranges += std::string(range->message.ascii) + "(";
  return 0;
}

int pop(nvtxDomainHandle_t /*domain*/) {
  ranges += ")";
  return 0;
}

int attach(NvtxGetExportTableFunc_t table_for) {
  NvtxFunctionTable functions = nullptr;
  unsigned count = 0;
  static_cast<const NvtxExportTableCallbacks*>(table_for(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &functions, &count);
  *functions[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *functions[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

const bool kIsAttached = (InitializeInjectionNvtx2_fnptr = attach) != nullptr;

TEST(Trace, NamesTheCallItsPlanAndItsLayers) {
  const Body body = [](ir::Builder& builder, ir::Value* x) {
    builder.origins = {"scores"};
    return builder.add(ir::Softmax{}, {x});
  };
  const Engine engine(std::make_shared<Core>(model_of(body), cpu::make_backend(1), RuntimeOptions{}));
  ranges.clear();
  for (int call = 0; call < 2; ++call) engine.run({{"x", floats({1, 2})}});
  EXPECT_EQ(ranges, "serving_default(make a plan()scores())serving_default(scores())");
}

}  // namespace
}  // namespace hotgraph::runtime
