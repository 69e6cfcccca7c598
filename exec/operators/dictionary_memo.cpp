#include "exec/operators/dictionary_memo.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <numeric>

#include "core/parallel.h"
#include "core/physical.h"

namespace howdah {
namespace {

constexpr std::size_t page_entries = 2048;
/// Whole pages are computed once the rows seen come to this share of the entries, which bounds what can be wasted.
constexpr std::size_t entries_per_row_seen = 8;
constexpr std::size_t most_dictionaries = 256;
/// A generous guess at the memory that an entry keeps alive, as a share of which the memo is bounded.
constexpr std::size_t limit_bytes_per_entry = 1024;

}  // namespace

/// The results for one dictionary. The place after its last entry stands for NULL.
class DictionaryMemo::Results {
public:
    Results(std::shared_ptr<const Dictionary> dictionary, const Type& type)
        : dictionary_(std::move(dictionary)),
          entries_(dictionary_->values.size()),
          values_(Vector::allocate(type.nullable(false), entries_ + 1)),
          nulls_(type.is_nullable() ? Buffer(entries_ + 1) : Buffer()),
          known_(entries_ + 1, 0) {
        if (type.physical() == Physical::string) {
            values_.keep_alive(computed_strings_);
            derived_ = std::make_shared<const Dictionary>(Dictionary{.values = values_, .is_complete = false});
        }
    }

    const Dictionary* dictionary() const { return dictionary_.get(); }
    std::size_t entries() const { return entries_; }

    /// Computes whole pages, together with any other thread that comes here, once that is likely to pay.
    void look_ahead(const Vector& column, const Compute& compute) {
        if (next_page_ >= pages() || !dictionary_->is_complete) {
            return;
        }
        rows_seen_ += column.size();
        if (rows_seen_ * entries_per_row_seen < entries_) {
            return;
        }
        for (std::size_t page = next_page_++; page < pages(); page = next_page_++) {
            const std::size_t begin = page * page_entries;
            const std::size_t count = std::min(page_entries, entries_ - begin);
            compute_page(begin, count, column.type(), compute);
            ++finished_pages_;
        }
    }

    Vector look_up(const Vector& column, const Compute& compute) {
        const Buffer places = places_of(column);
        const Selection selection(places.as<const std::uint32_t>(), column.size());
        if (finished_pages_ < pages() || column.nulls() != nullptr) {
            compute_missing(column, selection, compute);
        }
        Vector result =
            derived_ ? Vector::from_codes(values_.type(), column.size(), places, derived_) : values_.take(selection);
        if (nulls_) {
            return result.with_nulls(Vector::from_buffer(TypeId::uint8, entries_ + 1, nulls_).take(selection).buffer());
        }
        return result;
    }

private:
    std::size_t pages() const { return (entries_ + page_entries - 1) / page_entries; }
    bool is_known(std::size_t place) { return std::atomic_ref(known_[place]).load(std::memory_order_acquire) != 0; }

    Buffer places_of(const Vector& column) const {
        if (column.nulls() == nullptr) {
            return column.buffer();
        }
        CountedVector<std::uint32_t> places(column.size());
        for (std::size_t row = 0; row < places.size(); ++row) {
            places[row] = column.nulls()[row] != 0 ? entries_ : column.codes()[row];
        }
        return Buffer::adopt(std::move(places));
    }

    void compute_page(std::size_t begin, std::size_t count, const Type& type, const Compute& compute) {
        // Entries come in order of first appearance, so a scan that has come this far knows a page's start.
        const std::size_t end = begin + count;
        while (begin < end && is_known(begin)) {
            ++begin;
        }
        if (begin < end) {
            const Vector results = compute(dictionary_->values.slice(begin, end - begin).with_type(type));
            publish(results.flatten(), [begin](std::size_t i) { return begin + i; });
        }
    }

    void compute_missing(const Vector& column, Selection places, const Compute& compute) {
        CountedVector<std::uint32_t> rows(places.size());
        std::size_t missing = 0;
        for (std::size_t row = 0; row < places.size(); ++row) {
            rows[missing] = row;
            missing += is_known(places[row]) ? 0 : 1;
        }
        if (missing == 0) {
            return;
        }
        rows.resize(missing);
        // Catches most repeats. The few that it lets through are merely computed twice.
        std::array<std::uint32_t, 1024> lately{};
        std::erase_if(rows, [&](std::uint32_t row) {
            const std::uint32_t mark = places[row] + 1;
            return std::exchange(lately[mark % lately.size()], mark) == mark;
        });
        publish(compute(column.take(rows).flatten()).flatten(), [&](std::size_t i) { return places[rows[i]]; });
    }

    /// A result is written once, before it is marked as known, so readers need no lock.
    template <typename PlaceOf>
    void publish(const Vector& results, PlaceOf place_of) {
        const std::scoped_lock lock(mutex_);
        if (derived_) {
            computed_strings_->push_back(results);
        }
        visit_width(width_of(values_.type().physical()), [&]<typename T>() {
            const auto* computed = results.values<std::byte>();
            const std::uint8_t* computed_nulls = results.nulls();
            auto* values = values_.mutable_values<std::byte>();
            auto* nulls = nulls_.as<std::uint8_t>();
            std::uint8_t* known = known_.data();
            for (std::size_t i = 0, count = results.size(); i < count; ++i) {
                const std::size_t place = place_of(i);
                if (known[place] == 0) {
                    std::memcpy(values + place * sizeof(T), computed + i * sizeof(T), sizeof(T));
                    if (nulls != nullptr) {
                        nulls[place] = computed_nulls != nullptr ? computed_nulls[i] : 0;
                    }
                    std::atomic_ref(known[place]).store(1, std::memory_order_release);
                }
            }
        });
    }

    std::shared_ptr<const Dictionary> dictionary_;
    std::size_t entries_;
    Vector values_;
    Buffer nulls_;
    CountedVector<std::uint8_t> known_;
    std::shared_ptr<const Dictionary> derived_;  // Over values_, if they are strings.
    std::shared_ptr<std::vector<Vector>> computed_strings_ = std::make_shared<std::vector<Vector>>();
    std::mutex mutex_;  // Held while publishing.
    std::atomic<std::size_t> rows_seen_ = 0;
    std::atomic<std::size_t> next_page_ = 0;
    std::atomic<std::size_t> finished_pages_ = 0;
};

Vector DictionaryMemo::look_up(const Vector& column, const Compute& compute) {
    const std::shared_ptr<Results> results = results_for(column.dictionary());
    if (may_look_ahead_) {
        results->look_ahead(column, compute);
    }
    return results->look_up(column, compute).with_type(result_);
}

std::shared_ptr<DictionaryMemo::Results> DictionaryMemo::results_for(
    const std::shared_ptr<const Dictionary>& dictionary) {
    const std::scoped_lock lock(mutex_);
    std::size_t entries = 0;
    for (const std::shared_ptr<Results>& results : recent_) {
        if (results->dictionary() == dictionary.get()) {
            return results;
        }
        entries += results->entries();
    }
    while (recent_.size() > processor_count() &&
           (recent_.size() >= most_dictionaries || entries > memory_limit() / limit_bytes_per_entry)) {
        entries -= recent_.back()->entries();
        recent_.pop_back();
    }
    return recent_.emplace_front(std::make_shared<Results>(dictionary, result_));
}

}  // namespace howdah
