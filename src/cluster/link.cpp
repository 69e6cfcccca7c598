#include "cluster/link.h"

#include <lz4.h>

#include <cstdint>
#include <cstring>
#include <optional>

#include "cluster/plain_frame.h"
#include "core/bytes.h"
#include "core/socket.h"

namespace howdah::cluster {
namespace {

constexpr std::size_t max_message_bytes = 1 << 30;
constexpr std::size_t min_compressed_bytes = 512;
/// Gives up about a tenth of LZ4's saving for twice its speed on bytes that do not compress.
constexpr int acceleration = 8;

enum class FrameKind : std::uint8_t { message, error };

struct [[gnu::packed]] Header {
    std::uint32_t body_bytes = 0;
    std::uint32_t message_bytes = 0;
    FrameKind kind = FrameKind::message;
};

void require_well_formed(bool condition) {
    if (!condition) {
        throw Error(SqlState::protocol_violation, "a message from another node is corrupted");
    }
}

Header header_of(std::string_view frame) {
    const auto header = ByteReader(frame).read_fixed<Header>();
    require_well_formed(header.body_bytes <= header.message_bytes && header.message_bytes <= max_message_bytes);
    return header;
}

void require_sendable(std::string_view message) {
    if (message.size() > max_message_bytes) {
        throw Error(SqlState::program_limit_exceeded, "a message to another node can have at most 1 GiB");
    }
}

Frame uncompressed_frame(std::string_view message, FrameKind kind) {
    require_sendable(message);
    const auto size = static_cast<std::uint32_t>(message.size());
    ByteWriter out;
    out.write_fixed(Header{size, size, kind});
    out.write_raw(message);
    return {out.finish()};
}

/// Nothing unless it saves something.
std::optional<Frame> compressed_frame(std::string_view message) {
    require_sendable(message);
    const auto size = static_cast<int>(message.size());
    Frame frame{std::string(sizeof(Header) + size, '\0')};
    const int body_bytes =
        LZ4_compress_fast(message.begin(), frame.bytes.data() + sizeof(Header), size, size - 1, acceleration);
    if (body_bytes == 0) {
        return std::nullopt;
    }
    const Header header{static_cast<std::uint32_t>(body_bytes), static_cast<std::uint32_t>(size)};
    std::memcpy(frame.bytes.data(), &header, sizeof(header));
    frame.bytes.resize(sizeof(Header) + body_bytes);
    return frame;
}

Error read_error(std::string_view bytes) {
    ByteReader in(bytes);
    const auto state = in.read_fixed<SqlState>();
    Error error(state, "{}", in.read_string());
    error.with_detail("{}", in.read_string());
    error.with_hint("{}", in.read_string());
    return error;
}

}  // namespace

Frame plain_frame(std::string_view message) {
    return uncompressed_frame(message, FrameKind::message);
}

Frame Frame::of(std::string_view message) {
    std::optional<Frame> compressed = message.size() < min_compressed_bytes ? std::nullopt : compressed_frame(message);
    return compressed ? std::move(*compressed) : plain_frame(message);
}

std::string Frame::message() const {
    const Header header = header_of(bytes);
    if (header.body_bytes == header.message_bytes) {
        return bytes.substr(sizeof(Header));
    }
    std::string text(header.message_bytes, '\0');
    const auto size = static_cast<int>(text.size());
    require_well_formed(
        LZ4_decompress_safe(&bytes[sizeof(Header)], text.data(), static_cast<int>(header.body_bytes), size) == size);
    return text;
}

void Link::send(const Error& error) {
    ByteWriter out;
    out.write_fixed(error.state());
    out.write_string(error.message());
    out.write_string(error.detail());
    out.write_string(error.hint());
    send(uncompressed_frame(out.bytes(), FrameKind::error));
}

Frame Link::receive_frame() {
    Frame frame{read(sizeof(Header))};
    const Header header = header_of(frame.bytes);
    frame.bytes.resize(sizeof(Header) + header.body_bytes);
    read_into(std::span(frame.bytes).subspan(sizeof(Header)));
    if (header.kind == FrameKind::error) {
        throw read_error(frame.message()).within(fmt::format("node {}", peer_));
    }
    return frame;
}

void Link::write(std::string_view bytes) {
    while (!bytes.empty()) {
        bytes.remove_prefix(patiently([&] { return socket_.write_some(bytes); }));
    }
}

std::string Link::read(std::size_t size) {
    std::string bytes(size, '\0');
    read_into(bytes);
    return bytes;
}

void Link::read_into(std::span<char> bytes) {
    while (!bytes.empty()) {
        bytes = bytes.subspan(patiently([&] { return socket_.read_some(bytes); }));
    }
}

std::size_t Link::patiently(const std::function<std::size_t()>& transfer) {
    const auto lost = [&] { return Error(SqlState::connection_failure, "the connection to node {} was lost", peer_); };
    if (std::exchange(is_broken_, true)) {
        throw lost();
    }
    for (std::size_t waits = 1;; ++waits) {
        try {
            const std::size_t bytes = transfer();
            is_broken_ = false;
            return bytes;
        } catch (const TimedOut&) {
            if (!check_) {
                throw Error(SqlState::connection_failure, "node {} does not answer", peer_);
            }
        } catch (const Disconnected&) {
            throw lost();
        }
        check_(waits);
    }
}

}  // namespace howdah::cluster
