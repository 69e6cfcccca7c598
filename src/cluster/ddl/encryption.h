// Authenticated encryption under the cluster's secret: a random nonce, the AES-256-GCM ciphertext, and its tag.
#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace howdah::cluster {

std::string encrypt(std::string_view secret, std::string_view text);
/// Nothing unless `bytes` are just as `encrypt` gave them under this secret.
std::optional<std::string> decrypt(std::string_view secret, std::string_view bytes);

}  // namespace howdah::cluster
