#pragma once
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "exec/functions/function.h"

namespace howdah {
class CallSite;

/// Chooses the result, parameters and kernel for one call. It may leave out the name, and the parameters from the
/// first one on that needs no cast.
using BindFunction = std::function<BoundFunction(const CallSite& call)>;

struct FunctionExample {
    std::string sql;
    std::string result;  // As `toString` gives it, or NULL.
};

/// All that is known of one scalar function. It feeds binding, `system.functions`, the manual and a test.
struct FunctionEntry {
    std::string name;
    std::vector<std::string> aliases;
    /// Its arguments in words, for the manual and for errors: `string, offset[, length]`.
    std::string takes;
    std::string summary;
    FunctionExample example;
    BindFunction bind;
    /// If false, `bind` sees no Nullable argument, and a NULL argument gives NULL.
    bool handles_nulls = false;
    /// The function that is called in its place under PostgreSQL's meaning, if any.
    std::string in_postgres;
    /// The heading that it has in the manual. The registry fills it in.
    std::string category;
};

class FunctionRegistry {
public:
    /// Names the category of the entries added from now on.
    void begin_category(std::string category) { category_ = std::move(category); }
    /// Requires: no name or alias is taken, in any case.
    void add(FunctionEntry entry);

    /// Adds `entry` as what the function `name`, which is there already, stands for under PostgreSQL's meaning.
    void add_postgres_meaning(std::string_view name, FunctionEntry entry);

    /// By name or alias, in any case. Null if there is none.
    const FunctionEntry* find(std::string_view name) const;
    /// In the order in which they were added.
    const std::vector<FunctionEntry>& entries() const { return entries_; }

private:
    std::string category_;
    std::vector<FunctionEntry> entries_;
    std::unordered_map<std::string, std::size_t> positions_;  // By lower-case name or alias.
};

/// Every scalar function.
const FunctionRegistry& function_registry();

}  // namespace howdah
