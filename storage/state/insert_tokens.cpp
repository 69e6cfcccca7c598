#include "storage/state/insert_tokens.h"

namespace howdah {

void InsertTokens::add(InsertToken token) {
    positions_.put(token.text, next_position_);
    tokens_.put(next_position_++, std::move(token));
    if (tokens_.size() > capacity) {
        erase(tokens_.first_key());
    }
}

void InsertTokens::forget_partitions(const std::set<std::string>& emptied) {
    const auto before = tokens_;
    before.for_each([&](std::uint64_t position, InsertToken token) {
        if (std::erase_if(token.partitions, [&](const std::string& id) { return emptied.contains(id); }) == 0) {
            return;
        }
        if (token.partitions.empty()) {
            erase(position);
        } else {
            tokens_.put(position, std::move(token));
        }
    });
}

void InsertTokens::erase(std::uint64_t position) {
    positions_.erase(tokens_.find(position)->text);
    tokens_.erase(position);
}

}  // namespace howdah
