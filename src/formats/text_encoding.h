#pragma once
#include <string>
#include <string_view>

#include "formats/compression.h"

namespace howdah {

/// Text as the splitters want it: in UTF-8, with no byte-order mark, and with lines that end in LF or CRLF.
/// `encoding` is a name that iconv knows. If it is empty, a byte-order mark may tell UTF-16, and else bytes are kept.
ByteSource as_plain_text(ByteSource stream, std::string encoding);

/// Throws unless `text`, which starts on `first_line`, is UTF-8. The hint names the setting.
void require_utf8(std::string_view text, std::uint64_t first_line);

}  // namespace howdah
