#include "storage/state/change.h"

namespace howdah {

std::vector<PartId> Change::new_ids() const {
    std::vector<PartId> ids;
    const auto include = [&](const StoredPart& part) {
        if (part.row_count > 0) {
            ids.push_back(part.id);
        }
    };
    if (const auto* add = std::get_if<AddPart>(&action)) {
        include(add->part);
    } else if (const auto* replace = std::get_if<ReplaceParts>(&action)) {
        include(replace->result);
    } else if (const auto* mutation = std::get_if<Mutate>(&action)) {
        for (const Mutate::Step& step : mutation->steps) {
            include(step.result);
        }
    } else if (const auto* fold = std::get_if<FoldRows>(&action)) {
        include(fold->part);
    } else if (const auto* errand = std::get_if<Errand>(&action)) {
        ids.push_back(errand->id);
    }
    return ids;
}

}  // namespace howdah
