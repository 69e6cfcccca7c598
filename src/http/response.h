#pragma once
#include <memory>
#include <string>

#include "core/error.h"
#include "formats/compression.h"
#include "http/exchange.h"

namespace howdah::http {

/// A response's body, perhaps compressed, and the two ways in which it can fail: before and after it has begun to
/// leave.
class Response {
public:
    explicit Response(Exchange& exchange) : exchange_(exchange) {}

    Exchange& exchange() const { return exchange_; }

    /// Compresses the body by the best method that the request's Accept-Encoding names, if any.
    /// Requires, as does the next: nothing has been written. The first of them to be called has its way.
    void compress(int level);
    void compress_in_frames();
    void write(std::string_view bytes);
    /// Ends a body that is complete.
    void finish();
    void fail(const Error& error);

private:
    void send(std::string_view bytes, Compressor::Flush flush);

    Exchange& exchange_;
    std::unique_ptr<Compressor> compressor_;
    std::string compressed_;
    /// Marks an error that follows rows, so that no row can pass for one.
    std::string exception_tag_;
};

}  // namespace howdah::http
