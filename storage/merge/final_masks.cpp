#include "storage/merge/final_masks.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <ranges>

#include "core/parallel.h"
#include "core/physical.h"
#include "storage/merge/final_plan.h"
#include "storage/merge/merge_cursor.h"
#include "storage/part/part_rows.h"

namespace howdah {
namespace {

/// Looking a key up in the older parts costs about as much as merging this many rows.
constexpr std::size_t rows_per_look_up = 48;
/// A part this many times larger than all newer ones together is likely to outlast them.
constexpr std::size_t lasting_ratio = 8;

/// The lengths of the prefixes of `parts` whose masks are worth keeping, ascending, and then their number.
std::vector<std::size_t> lasting_prefixes(std::span<const PartView> parts) {
    std::vector<std::size_t> lengths = {parts.size()};
    std::size_t older = 0;
    for (const PartView& view : parts) {
        older += view.part->rows();
    }
    for (std::size_t length = parts.size() - 1, newer = 0; length > 0; --length) {
        newer += parts[length].part->rows();
        older -= parts[length].part->rows();
        if (parts[length - 1].part->rows() >= lasting_ratio * newer && older >= rows_per_look_up * newer) {
            lengths.push_back(length);
        }
    }
    std::ranges::reverse(lengths);
    return lengths;
}

std::size_t count_rows(std::span<const PartView> parts) {
    std::size_t rows = 0;
    for (const PartView& view : parts) {
        rows += view.part->rows();
    }
    return rows;
}

Buffer copy_of_mask(const Buffer& mask, std::size_t rows) {
    Buffer copy(rows);
    if (mask) {
        std::memcpy(copy.as<char>(), mask.as<char>(), rows);
    } else {
        std::memset(copy.as<char>(), 0, rows);
    }
    return copy;
}

bool has_no_other_owner(const Buffer& mask) {
    const bool is_alone = mask.owner().use_count() == 1;
    std::atomic_thread_fence(std::memory_order_acquire);  // The last reader has then finished.
    return is_alone;
}

/// Gives these rows these flags. If a query or another prefix holds `mask` too, it is copied before it changes.
void set_flags(Buffer& mask, std::size_t size, Selection rows, const std::uint8_t* flags) {
    const auto flag_of = [&](std::uint32_t row) { return mask ? mask.as<std::uint8_t>()[row] : 0; };
    if (std::ranges::equal(rows, std::span(flags, rows.size()), {}, flag_of)) {
        return;
    }
    if (!has_no_other_owner(mask)) {
        mask = copy_of_mask(mask, size);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
        mask.as<std::uint8_t>()[rows[i]] = flags[i];
    }
}

CountedVector<std::uint32_t> visible_rows(const PartView& view) {
    CountedVector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < view.part->rows(); ++row) {
        if (!view.hidden_rows || view.hidden_rows.as<std::uint8_t>()[row] == 0) {
            rows.push_back(row);
        }
    }
    return rows;
}

struct Rows {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// Those of `rows`, which ascend in `sorted`, that equal row `key` of `keys`. If none does, the place where it would.
Rows equal_rows(const Vector& sorted, Rows rows, const Vector& keys, std::size_t key) {
    if (sorted.is_flat() && sorted.nulls() == nullptr && keys.nulls() == nullptr &&
        range_of(sorted.type().physical())) {
        return visit_integer(sorted.type().physical(), [&]<typename T>() {
            const T* values = sorted.values<T>();
            const T wanted = keys.values<T>()[keys.is_constant() ? 0 : key];
            const auto [first, end] = std::equal_range(values + rows.begin, values + rows.end, wanted);
            return Rows{static_cast<std::size_t>(first - values), static_cast<std::size_t>(end - values)};
        });
    }
    const auto order_of = [&](std::size_t row) { return std::clamp(compare_rows(sorted, row, keys, key), -1, 1); };
    const auto all = std::views::iota(rows.begin, rows.end);
    const auto found = std::ranges::equal_range(all, 0, {}, order_of);
    return {*found.begin(), *found.begin() + static_cast<std::size_t>(found.size())};
}

/// The same by all the columns of `sorted`, with which `keys` begins.
Rows equal_rows(const Chunk& sorted, Rows rows, const Chunk& keys, std::size_t key) {
    for (std::size_t column = 0; column < sorted.columns.size() && rows.begin < rows.end; ++column) {
        rows = equal_rows(sorted.columns[column], rows, keys.columns[column], key);
    }
    return rows;
}

/// The visible rows of a part whose sorting key is among `keys`, which ascend.
CountedVector<std::uint32_t> find_rows(const PartView& view, const PartLayout& layout, const Chunk& keys) {
    const Chunk& index = view.part->primary_index();
    const std::size_t granules = (view.part->rows() + granule_rows - 1) / granule_rows;
    CountedVector<std::uint32_t> found;
    Chunk window;
    std::size_t window_begin = 0;
    Rows entries;
    for (std::size_t key = 0; key < keys.rows; ++key) {
        entries = equal_rows(index, {entries.begin, granules}, keys, key);
        const std::size_t begin_row = (std::max<std::size_t>(entries.begin, 1) - 1) * granule_rows;
        const std::size_t end_row = std::min(entries.end * granule_rows, view.part->rows());
        if (begin_row >= end_row) {
            continue;
        }
        if (end_row > window_begin + window.rows) {
            window = read_rows(*view.part, layout.sorting_key, begin_row, end_row - begin_row);
            window_begin = begin_row;
        }
        const Rows equal = equal_rows(window, {0, window.rows}, keys, key);
        for (std::size_t row = window_begin + equal.begin; row < window_begin + equal.end; ++row) {
            if (!view.hidden_rows || view.hidden_rows.as<std::uint8_t>()[row] == 0) {
                found.push_back(row);
            }
        }
    }
    return found;
}

/// The distinct sorting keys of `parts`, ascending.
Chunk distinct_keys(std::span<const PartView> parts, const PartLayout& layout) {
    std::vector<Chunk> pieces;
    pieces.reserve(parts.size());
    for (const PartView& view : parts) {
        pieces.push_back(read_rows(*view.part, layout.sorting_key, 0, view.part->rows()));
    }
    PartLayout of_keys{.sorting_key = layout.sorting_key};
    std::ranges::copy(std::views::iota(std::size_t{0}, of_keys.sorting_key.size()), of_keys.sorting_key.begin());
    return KeyReducer(of_keys, *first_rule()).decide(concatenate(pieces), {}).values;
}

}  // namespace

bool FinalMasks::Seen::is(const PartView& view) const {
    const Owner& hidden = view.hidden_rows.owner();
    return !part.owner_before(view.part) && !view.part.owner_before(part) && !hidden_rows.owner_before(hidden) &&
           !hidden.owner_before(hidden_rows);
}

std::vector<PartView> FinalMasks::apply(std::vector<PartView> parts, const Cancellation& cancellation) {
    if (parts.empty()) {
        return parts;
    }
    const std::lock_guard lock(mutex_);
    const std::size_t same = std::ranges::mismatch(seen_, parts, &Seen::is).in1 - seen_.begin();
    std::erase_if(prefixes_, [&](const Masks& masks) { return masks.size() > same; });
    seen_.resize(same);
    for (const PartView& view : std::span(parts).subspan(same)) {
        seen_.push_back({view.part, view.hidden_rows.owner()});
    }

    const std::vector<std::size_t> lasting = lasting_prefixes(parts);
    for (const std::size_t length : lasting) {
        const std::size_t known = prefixes_.empty() ? 0 : prefixes_.back().size();
        if (length <= known) {
            continue;
        }
        const std::span prefix = std::span<const PartView>(parts).first(length);
        const bool adds_little = count_rows(prefix.subspan(known)) * rows_per_look_up < count_rows(prefix.first(known));
        if (!adds_little || layout_->primary_key.empty()) {
            prefixes_.push_back(merge_all(prefix, cancellation));
            continue;
        }
        Masks masks = prefixes_.back();
        if (!is_worth_keeping(masks, lasting)) {
            prefixes_.pop_back();  // So that its masks can be changed in place.
        }
        prefixes_.push_back(extend(std::move(masks), prefix, cancellation));
    }
    std::erase_if(prefixes_, [&](const Masks& masks) { return !is_worth_keeping(masks, lasting); });

    for (std::size_t part = 0; part < parts.size(); ++part) {
        parts[part].hidden_rows = prefixes_.back()[part];
    }
    return parts;
}

/// Those that are likely to last are, and the shortest, which would cost the most to work out again.
bool FinalMasks::is_worth_keeping(const Masks& masks, const std::vector<std::size_t>& lasting) const {
    return masks.size() == prefixes_.front().size() || std::ranges::binary_search(lasting, masks.size());
}

FinalMasks::Masks FinalMasks::merge_all(std::span<const PartView> parts, const Cancellation& cancellation) const {
    std::vector<FinalShare> shares = plan_final(*layout_, *rule_, parts, true);
    std::erase_if(shares, [](const FinalShare& share) { return !share.needs_merge; });
    Masks masks(parts.size());
    for (const FinalShare& share : shares) {
        for (const auto& [part, begin, end] : share.rows) {
            if (!masks[part]) {
                masks[part] = copy_of_mask(parts[part].hidden_rows, parts[part].part->rows());
            }
            std::memset(masks[part].as<char>() + begin, 1, end - begin);
        }
    }
    const KeyReducer reducer(*layout_, *rule_);
    parallel_for(shares.size(), [&](std::size_t index) {
        const std::vector<PartRange> ranges = shares[index].ranges(parts);
        MergeCursor cursor(reducer, ranges);
        while (const std::optional<MergeStep> step = cursor.next()) {
            cancellation.check();
            for (const RowOrigin& origin : step->origins) {
                masks[shares[index].rows[origin.source].part].as<std::uint8_t>()[origin.row] = 0;
            }
        }
    });
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (!masks[part] || std::memchr(masks[part].as<char>(), 1, parts[part].part->rows()) == nullptr) {
            masks[part] = parts[part].hidden_rows;
        }
    }
    return masks;
}

/// Decides anew about every row, in any part, whose key is in one of the parts that `masks` does not cover.
FinalMasks::Masks FinalMasks::extend(Masks masks, std::span<const PartView> parts,
                                     const Cancellation& cancellation) const {
    const std::size_t known = masks.size();
    const Chunk keys = distinct_keys(parts.subspan(known), *layout_);
    const KeyReducer reducer(*layout_, *rule_);
    std::vector<CountedVector<std::uint32_t>> rows(parts.size());
    std::vector<Chunk> pieces(parts.size());
    parallel_for(parts.size(), [&](std::size_t part) {
        cancellation.check();
        rows[part] = part < known ? find_rows(parts[part], *layout_, keys) : visible_rows(parts[part]);
        pieces[part].rows = rows[part].size();
        for (std::size_t i = 0; i < reducer.columns().size() && !rows[part].empty(); ++i) {
            pieces[part].columns.push_back(read_rows(*parts[part].part->read_column(reducer.columns()[i]), rows[part]));
        }
    });
    for (const PartView& view : parts.subspan(known)) {
        masks.push_back(view.hidden_rows);
    }
    std::erase_if(pieces, [](const Chunk& piece) { return piece.rows == 0; });
    if (pieces.empty()) {
        return masks;
    }

    const Chunk deciding = concatenate(pieces);
    CountedVector<std::uint8_t> hidden(deciding.rows, 1);
    for (const std::uint32_t row : reducer.decide(deciding, {}).rows) {
        hidden[row] = 0;
    }
    const std::uint8_t* outcome = hidden.data();
    for (std::size_t part = 0; part < parts.size(); ++part) {
        set_flags(masks[part], parts[part].part->rows(), rows[part],
                  std::exchange(outcome, outcome + rows[part].size()));
    }
    return masks;
}

}  // namespace howdah
