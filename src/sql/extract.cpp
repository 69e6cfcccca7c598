#include "sql/extract.h"

namespace howdah::ast {

ExpressionPtr clickhouse_extract(const Call& extract) {
    const std::string& field = extract.arguments[0]->as<Literal>()->text;
    const ExpressionPtr& source = extract.arguments[1];
    if (field == "dow") {
        return make_call("toDayOfWeek", {source, make_literal(LiteralKind::integer, "2")}, source->offset);
    }
    for (const auto& [name, function] : {std::pair{"millisecond", "toMillisecond"},
                                         {"second", "toSecond"},
                                         {"minute", "toMinute"},
                                         {"hour", "toHour"},
                                         {"day", "toDayOfMonth"},
                                         {"week", "toISOWeek"},
                                         {"month", "toMonth"},
                                         {"quarter", "toQuarter"},
                                         {"year", "toYear"},
                                         {"epoch", "toUnixTimestamp"},
                                         {"doy", "toDayOfYear"},
                                         {"isodow", "toDayOfWeek"},
                                         {"isoyear", "toISOYear"}}) {
        if (field == name) {
            return make_call(function, {source}, source->offset);
        }
    }
    return nullptr;
}

}  // namespace howdah::ast
