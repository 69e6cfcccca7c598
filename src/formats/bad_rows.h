// `input_format_allow_errors_num`. A segment that fails is halved until the rows at fault are found, so that good
// input pays nothing.
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "formats/format_options.h"
#include "formats/input_format.h"

namespace howdah {

/// The rows that one statement has passed over. Thread-safe.
class BadRows {
public:
    explicit BadRows(const FormatOptions& options);

    bool are_allowed() const { return most_ > 0; }

    /// Calls `read` for the segment or, if that throws, for each of its runs of good rows. Throws if a bad row is one
    /// too many. Requires: a call of `read` that throws has no effect.
    void read_around(const InputFormat& format, const Segment& segment,
                     const std::function<void(const Segment&)>& read);
    /// `format.parse` for the good rows.
    Chunk parse(const InputFormat& format, const Segment& segment);

    /// A warning that counts the rows, and says what is wrong with the first few; nothing if there were none.
    std::optional<Error> report() const;

private:
    void read_rows(const Segment& segment, std::span<const std::size_t> bounds,
                   const std::function<void(const Segment&)>& read);
    void add(Error error, std::uint64_t line);

    std::uint64_t most_;
    mutable std::mutex mutex_;
    std::uint64_t count_ = 0;                        // Guarded by mutex_.
    std::map<std::uint64_t, std::string> earliest_;  // By line. Guarded by mutex_.
};

/// `format`, but it passes over bad rows, and adds them to `bad_rows`. Both outlive it.
class SkippingInput final : public InputFormat {
public:
    SkippingInput(const InputFormat& format, BadRows& bad_rows) : format_(format), bad_rows_(bad_rows) {}

    ByteSource recode(ByteSource stream) const override { return format_.recode(std::move(stream)); }
    std::unique_ptr<Splitter> make_splitter() const override { return format_.make_splitter(); }
    Chunk parse(const Segment& segment) const override { return bad_rows_.parse(format_, segment); }

private:
    const InputFormat& format_;
    BadRows& bad_rows_;
};

}  // namespace howdah
