#include "exec/result_writer.h"

#include "exec/result_summary.h"

namespace howdah {

bool write_next(Result& result, OutputFormat& format, FormattedRows& out) {
    ResultSummary* summary = result.summary();
    if (summary != nullptr) {
        summary->is_held_back = true;
    }
    if (const std::optional<Chunk> chunk = result.next()) {
        format.write(*chunk, out);
        return true;
    }
    if (summary != nullptr && summary->totals) {
        format.write_totals(*summary->totals, out);
    }
    if (summary != nullptr && summary->extremes) {
        format.write_extremes(*summary->extremes, out);
    }
    format.end(out);
    return false;
}

}  // namespace howdah
