#include "storage/encoding/encoded_integers.h"

#include <numeric>

#include "storage/encoding/bit_packing.h"
#include "storage/encoding/run_expansion.h"

namespace howdah {
namespace {

constexpr std::size_t batch_rows = 2048;
/// Decoding a row in bulk costs about this share of fetching it alone.
constexpr std::size_t rows_per_fetch = 8;
/// The same, where its run must be searched for.
constexpr std::size_t rows_per_search = 64;

/// Room on the stack for one batch.
template <typename T>
struct alignas(64) Batch {
    T values[batch_rows + padding_bytes / sizeof(T)];
};

template <typename Job>
void for_each_batch(std::size_t count, Job job) {
    for (std::size_t done = 0; done < count; done += batch_rows) {
        job(done, std::min(batch_rows, count - done));
    }
}

template <typename T, typename Consumer>
void scan_bits(const char* bits, unsigned width, std::size_t begin, std::size_t count, Consumer consume) {
    visit_packing<T>(width, [&](auto packing) { packing.scan(bits, begin, count, consume); });
}

template <typename Lane, typename T>
void add_base(const Lane* __restrict offsets, std::size_t count, T base, T* __restrict out) {
    for (std::size_t i = 0; i < count; ++i) {
        out[i] = base + offsets[i];
    }
}

template <typename Code, typename T>
void look_up(const Code* __restrict codes, std::size_t count, const T* __restrict entries, T* __restrict out) {
    // Scalar loads are faster than the gather instructions that the compiler would choose.
#pragma clang loop vectorize(disable) unroll_count(8)
    for (std::size_t i = 0; i < count; ++i) {
        out[i] = entries[codes[i]];
    }
}

template <typename Lane, typename T>
T add_up(const Lane* __restrict deltas, std::size_t count, T base, T value, T* __restrict out) {
    for (std::size_t i = 0; i < count; ++i) {
        out[i] = value += static_cast<T>(base + deltas[i]);
    }
    return value;
}

void intersect(const std::uint8_t* __restrict flags, std::size_t count, std::uint8_t* __restrict keep) {
    for (std::size_t i = 0; i < count; ++i) {
        keep[i] &= flags[i];
    }
}

}  // namespace

template <typename T>
EncodedIntegers<T>::EncodedIntegers(const char* bytes) : body_(bytes + sizeof(IntegerHeader)), last_section_(body_) {
    std::memcpy(&header_, bytes, sizeof(header_));
    const std::size_t words = groups_of(64, header_.count);
    switch (header_.encoding) {
        case IntegerEncoding::packed: break;
        case IntegerEncoding::delta:
            last_section_ += section_bytes<T>(groups_of(delta_checkpoint_rows, header_.count));
            break;
        case IntegerEncoding::runs:
            last_section_ += section_bytes<std::uint64_t>(words) + section_bytes<std::uint16_t>(words);
            break;
        case IntegerEncoding::long_runs: last_section_ += section_bytes<std::uint16_t>(header_.entries); break;
        case IntegerEncoding::dictionary: last_section_ += section_bytes<T>(header_.entries); break;
    }
}

template <typename T>
const T* EncodedIntegers<T>::plain() const {
    return header_.encoding == IntegerEncoding::packed && header_.width == 8 * sizeof(T) ? table() : nullptr;
}

template <typename T>
bool EncodedIntegers<T>::is_constant(std::size_t begin, std::size_t count) const {
    return has_runs() ? run_of(begin) == run_of(begin + count - 1)
                      : header_.encoding == IntegerEncoding::packed && header_.width == 0;
}

template <typename T>
std::uint32_t EncodedIntegers<T>::run_of(std::size_t row) const {
    if (header_.encoding == IntegerEncoding::long_runs) {
        // A binary search without branches, which would be mispredicted half the time.
        std::uint32_t run = 0;
        for (std::uint32_t candidates = header_.entries; candidates > 1; candidates -= candidates / 2) {
            run += candidates / 2 * static_cast<std::uint32_t>(first_rows()[run + candidates / 2] <= row);
        }
        return run;
    }
    const auto* ranks = reinterpret_cast<const std::uint16_t*>(run_starts() + groups_of(64, header_.count));
    return ranks[row / 64] + std::popcount(run_starts()[row / 64] << (63 - row % 64)) - 1;
}

template <typename T>
template <typename Value, typename Read>
void EncodedIntegers<T>::expand(std::size_t begin, std::size_t count, Value* out, Read read) const {
    Batch<Value> batch;
    const std::size_t first = run_of(begin);
    const std::size_t runs = run_of(begin + count - 1) - first + 1;
    read(first, runs, batch.values);
    if (header_.encoding == IntegerEncoding::long_runs) {
        expand_long_runs({first_rows() + first, runs}, begin, count, batch.values, out);
    } else {
        expand_runs(run_starts(), begin, count, batch.values, out);
    }
}

template <typename T>
void EncodedIntegers<T>::decode(std::size_t begin, std::size_t count, T* out) const {
    const auto base = static_cast<T>(header_.base);
    switch (header_.encoding) {
        case IntegerEncoding::packed:
            if (header_.width == 0) {
                return std::fill(out, out + count, base);
            }
            return scan_bits<T>(last_section_, header_.width, begin, count, [=](auto* offsets, auto done, auto size) {
                add_base(offsets, size, base, out + done);
            });
        case IntegerEncoding::delta: return decode_delta(begin, count, out);
        case IntegerEncoding::runs:
        case IntegerEncoding::long_runs:
            return for_each_batch(count, [&](std::size_t done, std::size_t size) {
                expand(begin + done, size, out + done, [&](std::size_t first, std::size_t runs, T* values) {
                    EncodedIntegers(last_section_).decode(first, runs, values);
                });
            });
        case IntegerEncoding::dictionary:
            return scan_bits<std::uint16_t>(
                last_section_, header_.width, begin, count,
                [&](auto* codes, auto done, auto size) { look_up(codes, size, table(), out + done); });
    }
}

template <typename T>
void EncodedIntegers<T>::decode_delta(std::size_t begin, std::size_t count, T* out) const {
    const auto base = static_cast<T>(header_.base);
    const std::size_t skipped = begin % delta_checkpoint_rows;
    auto value = static_cast<T>(table()[begin / delta_checkpoint_rows] + skipped * base);
    if (header_.width == 0) {
        for (std::size_t i = 0; i < count; ++i) {
            out[i] = value += base;
        }
        return;
    }
    scan_bits<T>(last_section_, header_.width, begin - skipped, skipped, [&](auto* deltas, auto /*done*/, auto size) {
        value = std::accumulate(deltas, deltas + size, value);
    });
    scan_bits<T>(last_section_, header_.width, begin, count,
                 [&](auto* deltas, auto done, auto size) { value = add_up(deltas, size, base, value, out + done); });
}

template <typename T>
void EncodedIntegers<T>::gather(std::size_t begin, Selection offsets, T* out) const {
    const auto base = static_cast<T>(header_.base);
    const std::size_t fetch_cost = encoding() == IntegerEncoding::long_runs ? rows_per_search : rows_per_fetch;
    if (const T* values = plain()) {
        for (std::size_t i = 0; i < offsets.size(); ++i) {
            out[i] = values[begin + offsets[i]];
        }
    } else if (header_.encoding == IntegerEncoding::packed && header_.width == 0) {
        std::fill_n(out, offsets.size(), base);
    } else if (offsets.size() > rows_per_fetch && offsets.size() * fetch_cost > offsets.back() - offsets.front()) {
        gather_by_decoding(begin, offsets, batch_rows, out);
    } else if (header_.encoding == IntegerEncoding::delta) {
        gather_by_decoding(begin, offsets, delta_checkpoint_rows, out);
    } else if (has_runs()) {
        gather_runs(begin, offsets, out);
    } else {
        const T* entries = header_.encoding == IntegerEncoding::dictionary ? table() : nullptr;
        visit_packing<T>(header_.width, [=, bits = last_section_](auto packing) {
            for (std::size_t i = 0; i < offsets.size(); ++i) {
                const auto stored = packing.at(bits, begin + offsets[i]);
                out[i] = entries != nullptr ? entries[stored] : base + stored;
            }
        });
    }
}

template <typename T>
void EncodedIntegers<T>::gather_by_decoding(std::size_t begin, Selection offsets, std::size_t window, T* out) const {
    Batch<T> batch;
    while (!offsets.empty()) {
        const std::uint32_t first = offsets.front();
        const std::size_t count = std::ranges::lower_bound(offsets, first + window) - offsets.begin();
        decode(begin + first, offsets[count - 1] - first + 1, batch.values);
#pragma clang loop vectorize(disable) unroll_count(4)
        for (std::size_t i = 0; i < count; ++i) {
            out[i] = batch.values[offsets[i] - first];
        }
        offsets = offsets.subspan(count);
        out += count;
    }
}

template <typename T>
void EncodedIntegers<T>::gather_runs(std::size_t begin, Selection offsets, T* out) const {
    for_each_batch(offsets.size(), [&](std::size_t done, std::size_t size) {
        Batch<std::uint32_t> runs;
        for (std::size_t i = 0; i < size; ++i) {
            runs.values[i] = run_of(begin + offsets[done + i]);
        }
        EncodedIntegers(last_section_).gather(0, {runs.values, size}, out + done);
    });
}

template <typename T>
void EncodedIntegers<T>::filter(std::size_t begin, std::size_t count, EncodedTest<T> test, std::uint8_t* keep) const {
    if (is_constant(begin, count)) {
        Batch<T> batch;
        decode(begin, 1, batch.values);
        if (!test.passes(batch.values[0])) {
            std::memset(keep, 0, count);
        }
        return;
    }
    switch (header_.encoding) {
        case IntegerEncoding::packed:
            test.low -= static_cast<T>(header_.base);
            return filter_packed(begin, count, test, keep);
        case IntegerEncoding::delta:
            return for_each_batch(count, [&](std::size_t done, std::size_t size) {
                Batch<T> batch;
                decode_delta(begin + done, size, batch.values);
                test.apply(batch.values, size, keep + done);
            });
        case IntegerEncoding::runs:
        case IntegerEncoding::long_runs: return filter_runs(begin, count, test, keep);
        case IntegerEncoding::dictionary: return filter_dictionary(begin, count, test, keep);
    }
}

/// Tests the packed bits as they are, in lanes that may be narrower than T.
template <typename T>
void EncodedIntegers<T>::filter_packed(std::size_t begin, std::size_t count, EncodedTest<T> test,
                                       std::uint8_t* keep) const {
    scan_bits<T>(
        last_section_, header_.width, begin, count, [=]<typename Lane>(const Lane* lanes, auto done, auto size) {
            const EncodedTest<Lane> narrow{static_cast<Lane>(test.low), static_cast<Lane>(test.span), test.inside};
            narrow.apply(lanes, size, keep + done);
        });
}

template <typename T>
void EncodedIntegers<T>::filter_runs(std::size_t begin, std::size_t count, EncodedTest<T> test,
                                     std::uint8_t* keep) const {
    for_each_batch(count, [&](std::size_t done, std::size_t size) {
        Batch<std::uint8_t> row_flags;
        expand(begin + done, size, row_flags.values, [&](std::size_t first, std::size_t runs, std::uint8_t* flags) {
            std::memset(flags, 1, runs);
            EncodedIntegers(last_section_).filter(first, runs, test, flags);
        });
        intersect(row_flags.values, size, keep + done);
    });
}

/// The entries ascend, so a range of values is a range of codes.
template <typename T>
void EncodedIntegers<T>::filter_dictionary(std::size_t begin, std::size_t count, EncodedTest<T> test,
                                           std::uint8_t* keep) const {
    const std::span entries(table(), header_.entries);
    const auto above_least = [&](T value) -> T { return value - entries.front(); };
    const auto first = std::ranges::lower_bound(entries, above_least(test.low), {}, above_least);
    const auto end = std::ranges::upper_bound(entries, above_least(test.low + test.span), {}, above_least);
    if (first != end) {
        const auto low = static_cast<T>(first - entries.begin());
        filter_packed(begin, count, {low, static_cast<T>(end - first - 1), test.inside}, keep);
    } else if (test.inside) {
        std::memset(keep, 0, count);
    }
}

template class EncodedIntegers<std::uint8_t>;
template class EncodedIntegers<std::uint16_t>;
template class EncodedIntegers<std::uint32_t>;
template class EncodedIntegers<std::uint64_t>;

}  // namespace howdah
