#include "http/exchange.h"

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <limits>
#include <mutex>

#include "core/error.h"
#include "core/memory.h"
#include "core/socket.h"

namespace howdah::http {
namespace {

namespace beast = boost::beast;
using Field = beast::http::field;

constexpr std::size_t max_header_bytes = 60'000;  // Beast holds a field's size in 16 bits.
constexpr std::size_t input_bytes = std::size_t{128} << 10;
constexpr std::size_t held_back_bytes = std::size_t{1} << 20;
constexpr std::size_t most_held_back_bytes = std::size_t{256} << 20;
constexpr std::size_t streamed_bytes = std::size_t{64} << 10;
constexpr std::string_view plain_text = "text/plain; charset=UTF-8";

class BeastExchange : public Exchange {
public:
    /// `input` holds what has been received and not parsed. It carries over to the next request.
    BeastExchange(Socket& socket, beast::flat_buffer& input) : socket_(socket), input_(input) {
        parser_.header_limit(max_header_bytes);
        parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
        response_.set(Field::content_type, plain_text);
        response_.set("X-Content-Type-Options", "nosniff");
    }

    /// Returns whether the connection can carry another request.
    bool run(const std::function<void(Exchange&)>& answer) {
        try {
            while (!parser_.is_header_done()) {
                parse_some();
            }
        } catch (const Error& error) {
            fail(Status::bad_request, error.message() + '\n');
            return false;
        }
        awaits_continue_ = beast::iequals(parser_.get()[Field::expect], "100-continue");
        answer(*this);
        if (progress_ == Progress::holding) {
            send_whole();
        } else if (progress_ == Progress::streaming) {
            send_piece();
            socket_.write(is_chunked() ? "0\r\n\r\n" : "");
        }
        return keeps_alive_;
    }

    std::string_view method() const override { return parser_.get().method_string(); }
    std::string_view target() const override { return parser_.get().target(); }

    std::optional<std::string_view> header(std::string_view name) const override {
        const auto found = parser_.get().find(name);
        return found == parser_.get().end() ? std::nullopt : std::optional<std::string_view>(found->value());
    }

    std::optional<std::string> basic_credentials() const override {
        constexpr std::string_view scheme = "Basic ";
        const std::string_view value = parser_.get()[Field::authorization];
        if (!beast::iequals(value.substr(0, scheme.size()), scheme)) {
            return std::nullopt;
        }
        const std::string_view encoded = value.substr(scheme.size());
        std::string decoded(encoded.size(), '\0');
        decoded.resize(beast::detail::base64::decode(decoded.data(), encoded.data(), encoded.size()).first);
        return decoded;
    }

    std::optional<std::string_view> read_body() override {
        const std::lock_guard lock(socket_mutex_);
        if (std::exchange(awaits_continue_, false)) {
            socket_.write("HTTP/1.1 100 Continue\r\n\r\n");
        }
        while (!parser_.is_done()) {
            if (!body_) {
                body_ = std::make_unique_for_overwrite<char[]>(input_bytes);
            }
            auto& room = parser_.get().body();
            room = {.data = body_.get(), .size = input_bytes};
            parse_some();
            if (room.size != input_bytes) {
                return std::string_view(body_.get(), input_bytes - room.size);
            }
        }
        return std::nullopt;
    }

    void set_header(std::string_view name, std::string_view value) override {
        std::string line(value.substr(0, max_header_bytes));
        std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
        response_.set(name, line);
    }

    void try_send_header(std::string_view name, std::string_view value) override {
        const std::unique_lock lock(socket_mutex_, std::try_to_lock);
        if (lock && progress_ == Progress::holding && !awaits_continue_) {
            const bool is_first = !std::exchange(has_sent_status_, true);
            socket_.write(fmt::format("{}{}: {}\r\n", is_first ? "HTTP/1.1 200 OK\r\n" : "", name, value));
        }
    }

    void hold_back_more() override { held_back_limit_ = most_held_back_bytes; }
    bool is_streaming() const override { return progress_ == Progress::streaming; }

    void write(std::string_view bytes) override {
        const std::lock_guard lock(socket_mutex_);
        output_ += bytes;
        if (progress_ == Progress::holding && output_.size() >= held_back_limit_) {
            if (is_chunked()) {
                response_.set(Field::transfer_encoding, "chunked");
            }
            socket_.write(head(is_chunked()));
            progress_ = Progress::streaming;
        }
        if (progress_ == Progress::streaming && output_.size() >= streamed_bytes) {
            send_piece();
        }
    }

    void flush() override {
        if (is_streaming()) {
            send_piece();
        }
    }

    void fail(Status status, std::string_view message) override {
        if (progress_ == Progress::holding) {
            output_ = message;
            response_.result(static_cast<unsigned>(status));
            response_.set(Field::content_type, plain_text);
            response_.erase(Field::content_encoding);
            response_.erase("X-ClickHouse-Format");
            send_whole();
        } else {
            output_ += message;
            send_piece();
            keeps_alive_ = false;
        }
        progress_ = Progress::ended;
    }

private:
    enum class Progress { holding, streaming, ended };

    void parse_some() {
        beast::error_code error = beast::http::error::need_more;
        if (input_.size() != 0) {
            error = {};
            input_.consume(parser_.put(input_.data(), error));
        }
        if (error == beast::http::error::need_more && input_.size() < input_bytes) {
            const auto room = input_.prepare(input_bytes - input_.size());
            input_.commit(socket_.read_some({static_cast<char*>(room.data()), room.size()}));
        } else if (error && error != beast::http::error::need_buffer) {
            throw Error(SqlState::protocol_violation, "malformed HTTP request: {}", error.message());
        }
    }

    /// HTTP/1.0 has no chunks: there, a streamed response ends with its connection.
    bool is_chunked() const { return parser_.get().version() >= 11; }

    std::string head(bool marks_its_end) {
        keeps_alive_ = marks_its_end && parser_.is_done() && parser_.keep_alive();
        response_.set(Field::connection, keeps_alive_ ? "keep-alive" : "close");
        std::string text;
        if (!has_sent_status_) {
            text = fmt::format("HTTP/1.1 {} {}\r\n", response_.result_int(), std::string_view(response_.reason()));
        }
        for (const auto& field : response_) {
            text += fmt::format("{}: {}\r\n", std::string_view(field.name_string()), std::string_view(field.value()));
        }
        return text + "\r\n";
    }

    void send_whole() {
        response_.set(Field::content_length, std::to_string(output_.size()));
        const bool is_head = parser_.is_header_done() && method() == "HEAD";
        output_.resize(is_head ? 0 : output_.size());
        socket_.write(output_.insert(0, head(true)));
    }

    void send_piece() {
        if (is_chunked() && !output_.empty()) {
            output_.insert(0, fmt::format("{:x}\r\n", output_.size())).append("\r\n");
        }
        socket_.write(output_);
        output_.clear();
    }

    Socket& socket_;
    /// Keeps `try_send_header` apart from reads and writes.
    std::mutex socket_mutex_;
    beast::flat_buffer& input_;
    beast::http::request_parser<beast::http::buffer_body> parser_;
    std::unique_ptr<char[]> body_;
    bool awaits_continue_ = false;

    beast::http::response_header<> response_;
    std::basic_string<char, std::char_traits<char>, CountedAllocator<char>> output_;
    std::size_t held_back_limit_ = held_back_bytes;
    bool has_sent_status_ = false;
    Progress progress_ = Progress::holding;
    bool keeps_alive_ = false;
};

}  // namespace

void serve_exchanges(Socket& socket, const std::function<void(Exchange&)>& answer) {
    beast::flat_buffer input;
    while (BeastExchange(socket, input).run(answer)) {
    }
    socket.linger();
}

}  // namespace howdah::http
