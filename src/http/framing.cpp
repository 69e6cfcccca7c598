#include "http/framing.h"

#include <lz4.h>
#include <zstd.h>

#include "core/bytes.h"
#include "core/error.h"
#include "exec/functions/hashes/algorithms.h"

namespace howdah::http {
namespace {

enum class Method : std::uint8_t { none = 0x02, lz4 = 0x82, zstd = 0x90 };

constexpr std::size_t hash_size = sizeof(UInt128);
constexpr std::size_t header_size = 9;
constexpr std::size_t frame_contents = std::size_t{1} << 20;
constexpr std::size_t max_frame_size = std::size_t{1} << 30;

void append_frame(std::string_view contents, std::string& out) {
    const auto size = static_cast<int>(contents.size());
    std::string packed(LZ4_compressBound(size), '\0');
    packed.resize(LZ4_compress_default(contents.begin(), packed.data(), size, static_cast<int>(packed.size())));
    ByteWriter frame;
    frame.write_fixed(Method::lz4);
    frame.write_fixed<std::uint32_t>(header_size + packed.size());
    frame.write_fixed<std::uint32_t>(size);
    frame.write_raw(packed);
    ByteWriter hash;
    hash.write_fixed(city_hash128(frame.bytes()));
    out.append(hash.bytes()).append(frame.bytes());
}

class FrameCompressor final : public Compressor {
public:
    void write(std::string_view bytes, Flush flush, std::string& out) override {
        std::string_view rest = pending_.append(bytes);
        while (rest.size() >= (flush == Flush::no ? frame_contents : 1)) {
            const std::string_view contents = rest.substr(0, frame_contents);
            append_frame(contents, out);
            rest.remove_prefix(contents.size());
        }
        pending_.erase(0, pending_.size() - rest.size());
    }

private:
    std::string pending_;
};

Error damaged(std::string_view what) {
    return Error(SqlState::bad_copy_file_format, "a compressed frame of the body {}", what)
        .with_hint("decompress=1 is for ClickHouse's own frames. For gzip and its like, set Content-Encoding.");
}

/// Whether `packed` gave exactly as many bytes as `contents` has.
bool unpack(Method method, std::string_view packed, std::span<char> contents) {
    switch (method) {
        case Method::none:
            return packed.size() == contents.size() && packed.copy(contents.data(), contents.size()) == packed.size();
        case Method::lz4:
            return std::cmp_equal(LZ4_decompress_safe(packed.begin(), contents.data(), static_cast<int>(packed.size()),
                                                      static_cast<int>(contents.size())),
                                  contents.size());
        case Method::zstd:
            return ZSTD_decompress(contents.data(), contents.size(), packed.data(), packed.size()) == contents.size();
    }
    return false;
}

class FrameReader {
public:
    explicit FrameReader(ByteSource source) : source_(std::move(source)) {}

    std::optional<std::string_view> operator()() {
        frame_.clear();
        if (!fill(1)) {
            return std::nullopt;
        }
        ByteReader header(require(hash_size + header_size));
        const auto hash = header.read_fixed<UInt128>();
        const auto method = header.read_fixed<Method>();
        const auto size = header.read_fixed<std::uint32_t>();
        const auto contents_size = header.read_fixed<std::uint32_t>();
        if (size < header_size || std::max(size, contents_size) > max_frame_size) {
            throw damaged("has an impossible size");
        }
        const std::string_view hashed = require(hash_size + size).substr(hash_size);
        if (city_hash128(hashed) != hash) {
            throw damaged("does not match its checksum");
        }
        contents_.resize(contents_size);
        if (!unpack(method, hashed.substr(header_size), contents_)) {
            throw damaged("cannot be decompressed");
        }
        return std::string_view(contents_.data(), contents_.size());
    }

private:
    /// Whether the frame could be brought to this size.
    bool fill(std::size_t size) {
        while (frame_.size() < size) {
            const std::optional<std::string_view> piece = unread_.empty() ? source_() : unread_;
            if (!piece) {
                return false;
            }
            const std::string_view taken = piece->substr(0, size - frame_.size());
            frame_.insert(frame_.end(), taken.begin(), taken.end());
            unread_ = piece->substr(taken.size());
        }
        return true;
    }

    std::string_view require(std::size_t size) {
        if (!fill(size)) {
            throw damaged("is cut short");
        }
        return {frame_.data(), frame_.size()};
    }

    ByteSource source_;
    std::string_view unread_;
    CountedVector<char> frame_;
    CountedVector<char> contents_;
};

}  // namespace

std::unique_ptr<Compressor> make_frame_compressor() {
    return std::make_unique<FrameCompressor>();
}

ByteSource unframing(ByteSource source) {
    return FrameReader(std::move(source));
}

}  // namespace howdah::http
