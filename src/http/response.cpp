#include "http/response.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <random>

#include "core/ascii.h"
#include "http/failure.h"
#include "http/framing.h"
#include "http/request.h"

namespace howdah::http {
namespace {

bool accepts(std::string_view list, std::string_view encoding) {
    while (!list.empty()) {
        std::string_view weight = take_until(list, ',');
        if (equal_ignoring_case(trim_spaces(take_until(weight, ';')), encoding)) {
            return weight.empty() || weight.find_first_of("123456789") != std::string_view::npos;
        }
    }
    return false;
}

std::string random_letters() {
    thread_local std::mt19937_64 random(std::random_device{}());
    std::string letters(16, '\0');
    std::ranges::generate(letters, [] { return static_cast<char>('a' + random() % 26); });
    return letters;
}

}  // namespace

void Response::compress(int level) {
    for (const std::string_view encoding : {"zstd", "lz4", "gzip", "deflate"}) {
        if (!compressor_ && accepts(exchange_.header("Accept-Encoding").value_or(""), encoding)) {
            compressor_ = Compressor::make(find_compression(encoding).value_or(StreamCodec::none), level);
            exchange_.set_header("Content-Encoding", encoding);
            return;
        }
    }
}

void Response::compress_in_frames() {
    compressor_ = make_frame_compressor();
}

void Response::write(std::string_view bytes) {
    if (exception_tag_.empty()) {
        exception_tag_ = random_letters();
        exchange_.set_header("X-ClickHouse-Exception-Tag", exception_tag_);
    }
    send(bytes, Compressor::Flush::no);
}

void Response::finish() {
    send({}, Compressor::Flush::end);
    compressor_.reset();
}

void Response::fail(const Error& error) {
    if (error.state() == SqlState::internal_error) {
        spdlog::error("{}", error.message());
    }
    const Failure failure = describe_failure(error);
    if (exchange_.is_streaming()) {
        // Clients look for the error in a chunk of its own.
        send({}, Compressor::Flush::readable);
        exchange_.flush();
        send(fmt::format("\r\n__exception__\r\n{0}\r\n{1}{2} {0}\r\n__exception__\r\n", exception_tag_, failure.text,
                         failure.text.size()),
             Compressor::Flush::end);
        exchange_.fail(failure.status, {});
        return;
    }
    if (error.state() == SqlState::invalid_password) {
        exchange_.set_header("WWW-Authenticate", "Basic realm=\"Howdah\"");
    }
    exchange_.set_header("X-ClickHouse-Exception-Code", std::to_string(failure.code));
    exchange_.set_header("X-Howdah-SQLSTATE", sqlstate_code(error.state()));
    exchange_.fail(failure.status, failure.text);
}

void Response::send(std::string_view bytes, Compressor::Flush flush) {
    if (compressor_) {
        compressed_.clear();
        compressor_->write(bytes, flush, compressed_);
        bytes = compressed_;
    }
    exchange_.write(bytes);
}

}  // namespace howdah::http
