#pragma once
#include <cstddef>
#include <memory>
#include <string_view>

struct evp_md_st;
struct evp_md_ctx_st;

namespace howdah {

/// One of OpenSSL's digests, looked up once, since that costs more than hashing a short string. For one thread.
class Digest {
public:
    /// Throws if this machine's OpenSSL lacks it.
    explicit Digest(const char* name);

    std::size_t size() const;
    /// Writes `size()` bytes.
    void compute(std::string_view bytes, char* out);

private:
    std::unique_ptr<evp_md_st, void (*)(evp_md_st*)> algorithm_;
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace howdah
