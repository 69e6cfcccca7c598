#pragma once
#include <string_view>
#include <vector>

namespace howdah {

struct ScriptPiece {
    /// Statements for the parser.
    std::string_view sql;
    /// Whether `\G` followed the last of them.
    bool is_vertical = false;
};

struct Script {
    std::vector<ScriptPiece> pieces;
    /// Whether it is empty, or ends with `;` or `\G`.
    bool is_complete = true;
};

/// Cuts at each `\G` that is outside quotes and comments.
Script cut_script(std::string_view text);

}  // namespace howdah
