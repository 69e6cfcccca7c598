#include "exec/functions/hashes/digest.h"

#include <openssl/evp.h>

#include "core/error.h"

namespace howdah {

Digest::Digest(const char* name)
    : algorithm_(EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free), context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    if (!algorithm_ || !context_) {
        throw Error(SqlState::feature_not_supported, "this machine's OpenSSL does not provide {}", name);
    }
}

std::size_t Digest::size() const {
    return EVP_MD_get_size(algorithm_.get());
}

void Digest::compute(std::string_view bytes, char* out) {
    if (EVP_DigestInit_ex2(context_.get(), algorithm_.get(), nullptr) != 1 ||
        EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) != 1 ||
        EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(out), nullptr) != 1) {
        throw std::bad_alloc();
    }
}

}  // namespace howdah
