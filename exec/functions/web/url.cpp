// The parts of a URL. As in ClickHouse, nothing is checked: a part that is not found is empty.
#include <arpa/inet.h>
#include <libpsl.h>
#include <charconv>

#include "core/hash.h"
#include "exec/functions/characters.h"
#include "exec/functions/search/find_bytes.h"
#include "exec/functions/strings/string_lists.h"

namespace howdah {
namespace {

using Text = std::string_view;

Text nothing_of(Text url) {
    return url.substr(0, 0);
}

bool is_scheme_byte(char byte) {
    return is_ascii_letter(byte) || is_ascii_digit(byte) || byte == '+' || byte == '-' || byte == '.';
}

Text protocol(Text url) noexcept {
    const Text scheme(url.begin(), std::ranges::find_if_not(url, is_scheme_byte));
    return !scheme.empty() && is_ascii_letter(url[0]) && url.size() > scheme.size() + 3 && url[scheme.size()] == ':'
               ? scheme
               : nothing_of(url);
}

/// What follows `scheme://` or `//`, or else all of it.
Text after_scheme(Text url) {
    Text rest(std::ranges::find_if_not(url, is_scheme_byte), url.end());
    return take(rest, rest.size() == url.size() ? "//" : "://") ? rest : url;
}

Text network_location(Text url) noexcept {
    const Text rest = after_scheme(url);
    return {rest.begin(), find_bytes(rest.begin(), rest.end(), '/', '?', '#')};
}

enum class HostByte : std::uint8_t { plain, dot, end, user_end, forbidden };

constexpr auto host_bytes = [] {
    std::array<HostByte, 256> kinds = {};
    for (const char byte : Text(" \t<>%{}|\\^~[];=&")) {
        kinds[byte] = HostByte::forbidden;
    }
    kinds[':'] = kinds['/'] = kinds['?'] = kinds['#'] = HostByte::end;
    kinds['.'] = HostByte::dot;
    kinds['@'] = HostByte::user_end;
    return kinds;
}();

/// The IPv6 address between the brackets that `rest` starts with, if it is one.
Text bracketed_address(Text rest) {
    const Text address = rest.substr(1, rest.find(']') - 1);
    in6_addr unused = {};
    const bool is_valid =
        address.end() != rest.end() && inet_pton(AF_INET6, std::string(address).c_str(), &unused) == 1;
    return is_valid ? address : nothing_of(rest);
}

/// A host has a dot with something after it. Only `Rfc` knows passwords and IPv6 addresses.
template <bool Rfc>
Text host(Text url) noexcept {
    Text rest = after_scheme(url);
    if (Rfc) {
        rest.remove_prefix(network_location(url).rfind('@') + 1);
        if (rest.starts_with('[')) {
            return bracketed_address(rest);
        }
    }
    const char* begin = rest.begin();
    const char* dot = nullptr;
    const char* end = begin;
    for (; end != rest.end(); ++end) {
        const HostByte kind = host_bytes[static_cast<unsigned char>(*end)];
        if (kind == HostByte::end) {
            break;
        }
        if (kind == HostByte::forbidden) {
            return nothing_of(url);
        }
        dot = kind == HostByte::dot ? end : dot;
        begin = kind == HostByte::user_end ? end + 1 : begin;
    }
    return dot != nullptr && dot >= begin && dot + 1 != end ? Text(begin, end) : nothing_of(url);
}

template <bool Rfc>
Text host_without_www(Text url) noexcept {
    Text name = host<Rfc>(url);
    take(name, "www.");
    return name;
}

template <bool Rfc>
Text top_level_domain(Text url) noexcept {
    const Text name = host<Rfc>(url);
    const Text last = name.substr(name.rfind('.') + 1);
    return last.size() == name.size() || last[0] <= '9' ? nothing_of(url) : last;  // An address has none.
}

/// Whether names are registered below these two labels, as they are below `co.uk`.
bool is_public_suffix(Text labels) {
    thread_local std::array<std::pair<std::string, bool>, 1024> recent;  // The list is slow, and hosts repeat.
    auto& [known, is_suffix] = recent[hash_bytes(labels) % recent.size()];
    if (known != labels) {
        known = labels.substr(0, 255);
        is_suffix = psl_is_public_suffix2(psl_builtin(), known.c_str(), PSL_TYPE_ANY | PSL_TYPE_NO_STAR_RULE) != 0;
    }
    return is_suffix;
}

/// The last two labels of the host, or three if those two are a public suffix.
template <bool Rfc, bool KeepsWww>
Text registered_domain(Text url) noexcept {
    const Text name = KeepsWww ? host<Rfc>(url) : host_without_www<Rfc>(url);
    const auto label_before = [&](std::size_t begin) { return name.substr(0, begin - 1).rfind('.') + 1; };
    const std::size_t last = name.rfind('.') + 1;
    const std::size_t second = last == 0 ? 0 : label_before(last);
    if (second + 1 == last) {
        return name.substr(second);
    }
    return name.substr(second > 0 && is_public_suffix(name.substr(second)) ? label_before(second) : second);
}

template <bool Rfc>
Text significant_label(Text url) noexcept {
    const Text name = registered_domain<Rfc, false>(url);
    return name.substr(0, name.find('.'));
}

template <bool Rfc>
std::uint16_t port(Text url, std::optional<std::uint16_t> otherwise) noexcept {
    const Text name = host<Rfc>(url);
    Text rest(name.end(), url.end());
    take(rest, "]");
    std::uint16_t number = 0;
    if (name.empty() || !take(rest, ":")) {
        return otherwise.value_or(0);
    }
    const auto [end, failure] = std::from_chars(rest.begin(), rest.end(), number);
    return failure == std::errc() && end == find_bytes(rest.begin(), rest.end(), '/', '?', '#') ? number
                                                                                                : otherwise.value_or(0);
}

Text full_path(Text url) noexcept {
    const char* slash = find_bytes(url.begin(), url.end(), '/');
    return {Text(slash, url.end()).starts_with("//") ? find_bytes(slash + 2, url.end(), '/') : slash, url.end()};
}

Text path(Text url) noexcept {
    const Text rest = full_path(url);
    return {rest.begin(), find_bytes(rest.begin(), rest.end(), '?', '#')};
}

/// These three begin with their `?` or `#`.
Text marked_fragment(Text url) {
    return url.substr(std::min(url.find('#'), url.size()));
}
Text marked_query(Text url) {
    const Text rest = url.substr(std::min(url.find('?'), url.size()));
    return rest.substr(0, rest.find('#'));
}
Text marked_query_and_fragment(Text url) {
    return url.find('?') != Text::npos ? url.substr(url.find('?')) : marked_fragment(url);
}

template <Text (*Part)(Text), char Mark>
Text unmarked(Text url) noexcept {
    const Text part = Part(url);
    return part.substr(part.starts_with(Mark) ? 1 : 0);
}

Text www(Text url) {
    Text rest = after_scheme(url);
    rest.remove_prefix(network_location(url).rfind('@') + 1);
    return rest.substr(0, rest.starts_with("www.") ? 4 : 0);
}

template <Text (*Part)(Text)>
void without(StringWriter& out, Text url) {
    const Text part = Part(url);
    if (part.empty() || part.end() == url.end()) {
        out.refer_to(url.substr(0, url.size() - part.size()));
        return;
    }
    out.append({url.begin(), part.begin()});
    out.append({part.end(), url.end()});
}

/// Lists the text from `begin` to just past each run of other bytes and its separator, starting at `next`.
void list_levels(const char* begin, const char* next, const char* end, StringList& parts) {
    while ((next = std::find_if(next, end, [](char byte) { return byte != '/' && byte != '?' && byte != '#'; })) !=
           end) {
        next = find_bytes(next, end, '/', '?', '#');
        next += next != end ? 1 : 0;
        parts.emplace_back(begin, next);
    }
}

/// Null unless the URL begins with `scheme://`.
const char* start_of_host(Text url) {
    const Text rest = after_scheme(url);
    return rest.size() + 2 < url.size() && !rest.empty() ? rest.begin() : nullptr;
}

void url_hierarchy(Text url, StringList& parts) {
    if (const char* begin = start_of_host(url)) {
        const char* end = find_bytes(begin, url.end(), '/', '?', '#');
        parts.emplace_back(url.begin(), end == url.end() ? end : end + 1);
        list_levels(url.begin(), end, url.end(), parts);
    } else if (!url.empty()) {
        parts.push_back(url);
    }
}

void path_hierarchy(Text url, StringList& parts) {
    if (const char* begin = start_of_host(url)) {
        const char* end = find_bytes(begin, url.end(), '/', '?', '#');
        list_levels(end, end, url.end(), parts);
    }
}

}  // namespace

void register_url_functions(FunctionRegistry& registry) {
    const auto add = [&](const std::string& name, const std::string& summary, const char* result,
                         const BindFunction& bind) {
        registry.add({.name = name,
                      .takes = name.starts_with("port") ? "URL[, default]" : "URL",
                      .summary = summary,
                      .example = {name + "('https://www.a.co.uk:81/b?c=1#d')", result},
                      .bind = bind});
    };
    const auto add_both = [&](const std::string& name, const char* summary, const char* result,
                              const BindFunction& plain, const BindFunction& rfc) {
        add(name, summary, result, plain);
        add(name + "RFC", "The same, also after a password and for an IPv6 address.", result, rfc);
    };
    add("protocol", "The scheme.", "https", row_kernel<protocol>);
    add("netloc", "The user, password, host and port.", "www.a.co.uk:81", row_kernel<network_location>);
    add_both("domain", "The host.", "www.a.co.uk", row_kernel<host<false>>, row_kernel<host<true>>);
    add_both("domainWithoutWWW", "The host, without a leading `www.`.", "a.co.uk", row_kernel<host_without_www<false>>,
             row_kernel<host_without_www<true>>);
    add_both("topLevelDomain", "The host's last label.", "uk", row_kernel<top_level_domain<false>>,
             row_kernel<top_level_domain<true>>);
    add_both("firstSignificantSubdomain", "The label before the host's public suffix.", "a",
             row_kernel<significant_label<false>>, row_kernel<significant_label<true>>);
    add_both("cutToFirstSignificantSubdomain", "The host from that label on.", "a.co.uk",
             row_kernel<registered_domain<false, false>>, row_kernel<registered_domain<true, false>>);
    add_both("cutToFirstSignificantSubdomainWithWWW", "The host from that label on, which may be `www`.", "a.co.uk",
             row_kernel<registered_domain<false, true>>, row_kernel<registered_domain<true, true>>);
    add_both("port", "The port, or the default, or 0.", "81", row_kernel<port<false>>, row_kernel<port<true>>);
    add("path", "The path.", "/b", row_kernel<path>);
    add("pathFull", "The path, query and fragment.", "/b?c=1#d", row_kernel<full_path>);
    add("queryString", "What is between `?` and `#`.", "c=1", row_kernel<unmarked<marked_query, '?'>>);
    add("fragment", "What follows `#`.", "d", row_kernel<unmarked<marked_fragment, '#'>>);
    add("queryStringAndFragment", "What follows `?`.", "c=1#d", row_kernel<unmarked<marked_query_and_fragment, '?'>>);
    add("cutWWW", "Without the host's leading `www.`.", "https://a.co.uk:81/b?c=1#d", row_kernel<without<www>>);
    add("cutQueryString", "Without the query.", "https://www.a.co.uk:81/b#d", row_kernel<without<marked_query>>);
    add("cutFragment", "Without the fragment.", "https://www.a.co.uk:81/b?c=1", row_kernel<without<marked_fragment>>);
    add("cutQueryStringAndFragment", "Without both.", "https://www.a.co.uk:81/b",
        row_kernel<without<marked_query_and_fragment>>);
    add("URLPathHierarchy", "The path, cut after each `/`, `?` and `#`.", "['/b?','/b?c=1#','/b?c=1#d']",
        list_kernel<path_hierarchy>);
    registry.add({.name = "URLHierarchy",
                  .takes = "URL",
                  .summary = "The URL, cut after each `/`, `?` and `#` from its host on.",
                  .example = {"URLHierarchy('http://a.b/c')", "['http://a.b/','http://a.b/c']"},
                  .bind = list_kernel<url_hierarchy>});
}

}  // namespace howdah
