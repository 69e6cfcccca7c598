#include "pgwire/message.h"

#include <algorithm>

#include "core/memory.h"
#include "core/socket.h"
#include "core/text.h"

namespace howdah::pgwire {
namespace {

constexpr std::size_t length_bytes = sizeof(std::int32_t);
constexpr std::size_t max_small_message_bytes = 10'000;
constexpr std::size_t max_large_message_bytes = std::size_t{256} << 20;

constexpr std::size_t first_input_bytes = std::size_t{8} << 10;
/// A client that keeps the input buffer full has it doubled up to this, to save system calls.
constexpr std::size_t busy_input_bytes = std::size_t{256} << 10;

std::size_t max_body_bytes(Request type) {
    switch (type) {
        case Request::bind:
        case Request::copy_data:
        case Request::function_call:
        case Request::parse:
        case Request::query: return max_large_message_bytes;
        case Request::close:
        case Request::copy_done:
        case Request::copy_fail:
        case Request::describe:
        case Request::execute:
        case Request::flush:
        case Request::sync:
        case Request::terminate: return max_small_message_bytes;
    }
    throw FatalError(
        Error(SqlState::protocol_violation, "invalid frontend message type {}", static_cast<std::uint8_t>(type)));
}

}  // namespace

FieldReader MessageReader::read_startup_packet() {
    return FieldReader(read_body(max_small_message_bytes));
}

FieldReader MessageReader::read_password_message() {
    if (take(1) != "p") {
        throw FatalError(Error(SqlState::protocol_violation, "expected an answer to the request for a password"));
    }
    return FieldReader(read_body(max_small_message_bytes));
}

Message MessageReader::read() {
    const auto type = static_cast<Request>(take(1)[0]);
    return {type, FieldReader(read_body(max_body_bytes(type)))};
}

std::string_view MessageReader::read_body(std::size_t max_bytes) {
    const auto length = FieldReader(take(length_bytes)).read<std::int32_t>();
    if (std::cmp_less(length, length_bytes) || length - length_bytes > max_bytes) {
        throw FatalError(Error(SqlState::protocol_violation, "invalid message length {}", length)
                             .with_detail("A message of this type may have up to {} bytes.", max_bytes));
    }
    try {
        return take(length - length_bytes);
    } catch (const std::bad_alloc&) {
        throw FatalError(current_error());  // The rest of the body would be taken for the next message.
    }
}

std::string_view MessageReader::take(std::size_t size) {
    while (end_ - begin_ < size) {
        receive_more();
    }
    return {buffer_.get() + std::exchange(begin_, begin_ + size), size};
}

// The buffer grows with the bytes that arrive, never by the length that a client merely announces.
void MessageReader::receive_more() {
    const std::size_t pending = end_ - begin_;
    std::size_t capacity = capacity_;
    if (pending == capacity_ || (end_ == capacity_ && capacity_ < busy_input_bytes)) {
        capacity = std::max(first_input_bytes, 2 * capacity_);
    } else if (pending == 0) {
        capacity = std::min(capacity_, busy_input_bytes);
    }

    if (capacity != capacity_) {
        auto resized = std::make_unique_for_overwrite<char[]>(capacity);
        std::copy_n(buffer_.get() + begin_, pending, resized.get());
        buffer_ = std::move(resized);
        capacity_ = capacity;
    } else if (begin_ != 0) {
        std::memmove(buffer_.get(), buffer_.get() + begin_, pending);
    }
    begin_ = 0;
    end_ = pending;
    end_ += socket_.read_some({buffer_.get() + end_, capacity_ - end_});
}

MessageWriter& MessageWriter::begin(Reply type) {
    buffer_.resize(complete_);
    buffer_ += static_cast<char>(type);
    return add<std::int32_t>(0);
}

MessageWriter& MessageWriter::add_bytes(std::string_view bytes) {
    buffer_ += bytes;
    return *this;
}

MessageWriter& MessageWriter::add_string(std::string_view text) {
    buffer_ += text;
    if (std::ranges::any_of(text, [](signed char byte) { return byte <= 0; })) {
        const bool is_utf8 = is_valid_utf8(text);
        const auto is_unsendable = [is_utf8](unsigned char byte) { return byte == 0 || (byte >= 0x80 && !is_utf8); };
        std::ranges::replace_if(std::span(buffer_).last(text.size()), is_unsendable, '?');
    }
    buffer_ += '\0';
    return *this;
}

void MessageWriter::end() {
    store_big_endian(&buffer_[complete_ + 1], static_cast<std::int32_t>(buffer_.size() - complete_ - 1));
    complete(buffer_.size());
}

void MessageWriter::add_messages(std::size_t size, const std::function<void(char*)>& fill) {
    buffer_.resize(complete_ + size + padding_bytes);
    fill(&buffer_[complete_]);
    complete(complete_ + size);
}

void MessageWriter::complete(std::size_t size) {
    complete_ = size;
    if (complete_ >= batch_bytes) {
        flush();
    }
}

void MessageWriter::send_unframed(std::string_view bytes) {
    flush();
    socket_.write(bytes);
}

void MessageWriter::flush() {
    socket_.write({buffer_.data(), std::exchange(complete_, 0)});
    buffer_.clear();
    if (buffer_.capacity() > 4 * batch_bytes) {
        buffer_.shrink_to_fit();
    }
}

}  // namespace howdah::pgwire
