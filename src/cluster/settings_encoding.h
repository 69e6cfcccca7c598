// Settings as they travel to another node with a statement.
#pragma once
#include "core/settings.h"

namespace howdah {
class ByteReader;
class ByteWriter;
}  // namespace howdah

namespace howdah::cluster {

void write_settings(ByteWriter& out, const Settings& settings);
Settings read_settings(ByteReader& in);

}  // namespace howdah::cluster
