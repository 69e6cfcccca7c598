#pragma once
#include <cstddef>
#include <cstdint>

#include "core/vector.h"
#include "storage/encoding/integer_format.h"

namespace howdah {

/// Whether a value lies in [low, low + span], with wrap-around, so that one test serves signed and unsigned values.
template <typename T>
struct EncodedTest {
    T low = 0;
    T span = 0;
    bool inside = true;  // If false, the values outside pass.

    bool passes(T value) const { return (static_cast<T>(value - low) <= span) == inside; }

    /// Clears `keep[i]` unless `values[i]` passes.
    void apply(const T* __restrict values, std::size_t count, std::uint8_t* __restrict keep) const {
        const EncodedTest test = *this;
        for (std::size_t i = 0; i < count; ++i) {
            keep[i] &= static_cast<std::uint8_t>(test.passes(values[i]));
        }
    }
};

/// A view of a block that `encode_integers` wrote, with the same T. It trusts the bytes, which must be aligned to 8
/// and followed by padding. Every `out` must be followed by padding too, and every count must be above zero.
template <typename T>
class EncodedIntegers {
public:
    explicit EncodedIntegers(const char* bytes);

    IntegerEncoding encoding() const { return header_.encoding; }
    /// The values, if they are stored as a plain array.
    const T* plain() const;
    /// Whether the encoding shows at a glance that these rows have one value.
    bool is_constant(std::size_t begin, std::size_t count) const;

    void decode(std::size_t begin, std::size_t count, T* out) const;
    /// The rows `begin + offsets[i]`, where the sum may wrap around. Requires: offsets never descend.
    void gather(std::size_t begin, Selection offsets, T* out) const;
    /// Clears `keep[i]` unless row `begin + i` passes. Requires: the test's range lies within the block's bounds.
    void filter(std::size_t begin, std::size_t count, EncodedTest<T> test, std::uint8_t* keep) const;

private:
    const T* table() const { return reinterpret_cast<const T*>(body_); }  // Checkpoints or entries.
    const std::uint64_t* run_starts() const { return reinterpret_cast<const std::uint64_t*>(body_); }
    const std::uint16_t* first_rows() const { return reinterpret_cast<const std::uint16_t*>(body_); }
    bool has_runs() const { return encoding() == IntegerEncoding::runs || encoding() == IntegerEncoding::long_runs; }
    std::uint32_t run_of(std::size_t row) const;
    /// Gives each row its run's value, of those that `read(first_run, runs, values)` writes. Requires: one batch.
    template <typename Value, typename Read>
    void expand(std::size_t begin, std::size_t count, Value* out, Read read) const;

    void decode_delta(std::size_t begin, std::size_t count, T* out) const;
    void gather_by_decoding(std::size_t begin, Selection offsets, std::size_t window, T* out) const;
    void gather_runs(std::size_t begin, Selection offsets, T* out) const;
    void filter_packed(std::size_t begin, std::size_t count, EncodedTest<T> test, std::uint8_t* keep) const;
    void filter_runs(std::size_t begin, std::size_t count, EncodedTest<T> test, std::uint8_t* keep) const;
    void filter_dictionary(std::size_t begin, std::size_t count, EncodedTest<T> test, std::uint8_t* keep) const;

    IntegerHeader header_;
    const char* body_;
    const char* last_section_;  // The packed bits, or the block of run values.
};

}  // namespace howdah
