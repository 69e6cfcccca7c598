// JSON values as values of SQL types. Types that are read from text, such as dates, are first gathered as strings, so
// that one call converts a whole vector.
#pragma once
#include "core/text.h"
#include "core/vector_builder.h"
#include "exec/functions/json/document.h"

namespace howdah {

/// What values of `type` are gathered as.
Type gathering_type(const Type& type);

/// Values of `type`. Text that is not one gives the default.
Vector from_gathered(const Vector& gathered, const Type& type, const TextOptions& options);

class JsonReader {
public:
    /// Appends `json` to a builder of `gathering_type(type)`, or else appends nothing and returns false.
    /// Within a nested value, a part that does not fit gives its default.
    bool read(Json json, const Type& type, VectorBuilder& out);

    /// Appends an object's members to a builder of arrays of pairs. With `skips`, without those that do not fit.
    bool read_members(Json json, const Type& pair, VectorBuilder& out, bool skips);

    /// Appends the JSON text to a builder of strings.
    void read_raw(Json json, VectorBuilder& out);

private:
    void read_or_default(std::optional<Json> json, const Type& type, VectorBuilder& out);
    bool read_array(Json json, const Type& element, VectorBuilder& out);
    bool read_tuple(Json json, const Type& type, VectorBuilder& out);
    bool read_text(Json json, const Type& type, VectorBuilder& out);

    std::string scratch_;
};

}  // namespace howdah
