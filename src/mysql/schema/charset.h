#pragma once
#include <memory>
#include <string>
#include <string_view>

namespace howdah::mysql {

struct Correction;

/// Turns text in one of MySQL's character sets into UTF-8.
class Decoder {
public:
    /// Throws a Fault if it does not know the set.
    explicit Decoder(const std::string& charset);

    /// Valid until the next call, and as long as `bytes` are. Throws a Fault at bytes that mean no character.
    std::string_view to_utf8(std::string_view bytes) { return converter_ ? convert(bytes) : bytes; }

private:
    std::string_view convert(std::string_view bytes);
    void correct();

    std::string charset_;
    std::shared_ptr<void> converter_;
    const Correction* correction_ = nullptr;
    bool extends_ascii_ = true;
    std::string converted_;
};

bool is_ascii(std::string_view text);
bool is_utf8_charset(std::string_view charset);
/// Whether it writes the characters of ASCII as ASCII does.
bool extends_ascii(std::string_view charset);
/// Whether the set has every character.
bool is_universal_charset(std::string_view charset);
/// Whether the set has every character of this UTF-8.
bool has_characters(const std::string& charset, std::string_view text);

/// Names of columns, indexes and savepoints match in any case, also beyond ASCII.
bool is_same_name(std::string_view left, std::string_view right);

/// The character set of a collation. Empty for those of MariaDB's that serve several.
std::string charset_of_collation(std::string_view name);
/// The same by its number. Those that are newer than the client library are all of UTF-8.
std::string charset_of_collation(unsigned number);

}  // namespace howdah::mysql
