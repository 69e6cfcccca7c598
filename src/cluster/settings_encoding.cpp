#include "cluster/settings_encoding.h"

#include "core/ascii.h"
#include "core/bytes.h"

namespace howdah::cluster {

static void write_pairs(ByteWriter& out, const decltype(Settings::others)& pairs) {
    out.write_varint(pairs.size());
    for (const auto& [name, value] : pairs) {
        out.write_string(name);
        out.write_string(value);
    }
}

static decltype(Settings::others) read_pairs(ByteReader& in) {
    decltype(Settings::others) pairs;
    for (std::uint64_t left = in.read_varint(); left > 0; --left) {
        const std::string name(in.read_string());
        pairs[name] = in.read_string();
    }
    return pairs;
}

void write_settings(ByteWriter& out, const Settings& settings) {
    static const std::vector<std::string> names = Settings::names();
    static const Settings defaults;
    decltype(Settings::others) fields;
    for (const std::string& name : names) {
        // Setting `dialect` by name would change others with it.
        if (name != "dialect" && !settings.others.contains(ascii_lower(name)) &&
            settings.show(name) != defaults.show(name)) {
            fields[name] = settings.show(name);
        }
    }
    write_pairs(out, fields);
    write_pairs(out, settings.others);
    out.write_fixed(settings.dialect);
    out.write_fixed(settings.postgres_manners);
}

Settings read_settings(ByteReader& in) {
    Settings settings;
    for (const auto& [name, value] : read_pairs(in)) {
        settings.set(name, value);
    }
    settings.others = read_pairs(in);
    settings.dialect = in.read_fixed<Dialect>();
    settings.postgres_manners = in.read_fixed<bool>();
    return settings;
}

}  // namespace howdah::cluster
