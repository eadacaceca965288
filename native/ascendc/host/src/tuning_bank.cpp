// CANN's bank of tuned tilings. Ours is empty, so an operator that asks it goes on to work out its own.
// Operators bring their own declarations of these names, and only link against what is here.
#include <functional>
#include <memory>
#include <unordered_map>

#include "ttk/contexts.h"

namespace tuningtiling {

class TuningTilingDef;
using TuningTilingDefPtr = std::shared_ptr<TuningTilingDef>;
using MakeKey = std::function<bool(const gert::TilingContext*, std::shared_ptr<void>&, size_t&)>;
using PrintKey = std::function<bool(const std::shared_ptr<void>&, size_t, ge::AscendString&)>;
using ReadKey = std::function<bool(std::shared_ptr<void>&, size_t&, const ge::AscendString&)>;

// Operators reach into the table of these with their own declaration, so the members are in its order.
struct OpBankKeyFuncInfoV2 {
  const PrintKey& GetBankKeyParseFuncV2() const;

  ge::AscendString op_type;
  MakeKey make;
  PrintKey print;
  ReadKey read;
};

struct OpBankKeyFuncRegistryV2 {
  static std::unordered_map<ge::AscendString, OpBankKeyFuncInfoV2>& RegisteredOpFuncInfoV2();
  OpBankKeyFuncRegistryV2(const ge::AscendString& op_type, const MakeKey& make);
  OpBankKeyFuncRegistryV2(const ge::AscendString& op_type, const PrintKey& print, const ReadKey& read);
};

struct TuningTilingClassFactory {
  static void RegisterTilingData(const ge::AscendString& op_type, TuningTilingDefPtr (*make)());
};

const PrintKey& OpBankKeyFuncInfoV2::GetBankKeyParseFuncV2() const { return print; }

std::unordered_map<ge::AscendString, OpBankKeyFuncInfoV2>& OpBankKeyFuncRegistryV2::RegisteredOpFuncInfoV2() {
  static std::unordered_map<ge::AscendString, OpBankKeyFuncInfoV2> table;
  return table;
}

OpBankKeyFuncRegistryV2::OpBankKeyFuncRegistryV2(const ge::AscendString& op_type, const MakeKey& make) {
  RegisteredOpFuncInfoV2()[op_type].make = make;
}

OpBankKeyFuncRegistryV2::OpBankKeyFuncRegistryV2(const ge::AscendString& op_type, const PrintKey& print,
                                                 const ReadKey& read) {
  RegisteredOpFuncInfoV2()[op_type].print = print;
  RegisteredOpFuncInfoV2()[op_type].read = read;
}

// Only an entry of the bank would be made into one of these.
void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString&, TuningTilingDefPtr (*)()) {}

}  // namespace tuningtiling

namespace RuntimeKb {

uint32_t QueryBank(const void*, size_t, const std::string&, const std::string&, uint32_t,
                   tuningtiling::TuningTilingDefPtr&) {
  constexpr uint32_t kNoSuchKey = 1;
  return kNoSuchKey;
}

}  // namespace RuntimeKb
