#include <doctest/doctest.h>

#include <algorithm>
#include <tuple>

#include "core/error.h"
#include "core/parallel.h"
#include "storage/merge/final_masks.h"
#include "storage/merge/final_plan.h"
#include "storage/merge/sorting.h"
#include "storage/part/memory_part.h"
#include "storage/part/part_rows.h"
#include "storage/part/part_writer.h"
#include "tests/unit/storage/random_rows.h"

namespace howdah {
namespace {

enum class Engine { plain, replacing, versioned, summing };

struct Row {
    std::int64_t key = 0;
    std::int64_t subkey = 0;
    std::int64_t amount = 0;  // Also the version.
    std::string note;

    auto operator<=>(const Row&) const = default;
};
using Rows = std::vector<Row>;

PartLayoutPtr make_layout() {
    const Type number = TypeId::int64;
    return std::make_shared<PartLayout>(
        PartLayout{{{"key", number}, {"subkey", number}, {"amount", number}, {"note", TypeId::string}}, {0, 1}, {0}});
}

MergeRulePtr rule_of(Engine engine) {
    switch (engine) {
        case Engine::plain: return plain_rule();
        case Engine::replacing: return replacing_rule(std::nullopt);
        case Engine::versioned: return replacing_rule(2);
        default: return summing_rule(*make_layout(), {});
    }
}

Chunk to_chunk(const Rows& rows) {
    std::vector<Value> columns[4];
    for (const Row& row : rows) {
        columns[0].push_back(Value::integer(row.key));
        columns[1].push_back(Value::integer(row.subkey));
        columns[2].push_back(Value::integer(row.amount));
        columns[3].push_back(Value::string(row.note));
    }
    Chunk chunk{.rows = rows.size()};
    for (int i = 0; i < 4; ++i) {
        chunk.columns.push_back(Vector::from_values(make_layout()->schema[i].type, columns[i]));
    }
    return chunk;
}

void append(const Chunk& chunk, Rows& rows, const std::uint8_t* hidden = nullptr) {
    for (std::size_t row = 0; row < chunk.rows; ++row) {
        const auto number = [&](int column) -> std::int64_t {
            return chunk.columns[column].value_at(row).as_integer();
        };
        if (hidden == nullptr || hidden[row] == 0) {
            rows.push_back({number(0), number(1), number(2), std::string(chunk.columns[3].string_at(row))});
        }
    }
}

Rows to_rows(const Chunk& chunk) {
    Rows rows;
    append(chunk, rows);
    return rows;
}

/// What an engine makes of rows, oldest first.
Rows model(Engine engine, const Rows& rows) {
    std::vector<std::tuple<std::int64_t, std::int64_t, std::size_t>> order;
    for (const Row& row : rows) {
        order.emplace_back(row.key, row.subkey, order.size());
    }
    std::ranges::sort(order);
    Rows result;
    for (const auto& entry : order) {
        const Row& row = rows[std::get<2>(entry)];
        if (engine == Engine::plain || result.empty() || result.back().key != row.key ||
            result.back().subkey != row.subkey) {
            result.push_back(row);
        } else if (engine == Engine::summing) {
            result.back().amount += row.amount;
        } else if (engine == Engine::replacing || row.amount >= result.back().amount) {
            result.back() = row;
        }
    }
    std::erase_if(result, [&](const Row& row) { return engine == Engine::summing && row.amount == 0; });
    return result;
}

struct Workload {
    std::size_t parts = 0;
    std::size_t rows_per_part = 0;
    std::size_t keys = 0;   // In each part.
    std::size_t shift = 0;  // Of each part's keys against those of the part before.
};

Rows random_rows(Engine engine, const Workload& workload, std::size_t part, std::mt19937_64& random) {
    Rows rows(workload.rows_per_part);
    for (Row& row : rows) {
        row = {static_cast<std::int64_t>(part * workload.shift + random() % workload.keys),
               static_cast<std::int64_t>(random() % 2), static_cast<std::int64_t>(random() % 5) - 2};
        // Which row lends a sum its other columns is arbitrary.
        row.note = fmt::format("note {}", engine == Engine::summing ? row.key : random() % 500);
    }
    return rows;
}

/// Parts on disk and in memory, some unreduced and some with hidden rows. Adds their visible rows to `visible`.
std::vector<PartView> make_parts(Engine engine, const Workload& workload, const ScratchFolder& scratch, Rows& visible) {
    std::mt19937_64 random(workload.keys);
    const PartLayoutPtr layout = make_layout();
    std::vector<PartView> parts(workload.parts);
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Chunk rows =
            to_chunk(model(i % 4 == 1 ? Engine::plain : engine, random_rows(engine, workload, i, random)));
        if (i < 4) {
            parts[i].part = write_part(scratch / std::to_string(i), layout, rows);
        } else {
            parts[i].part = std::make_shared<MemoryPart>(layout, rows);
        }
        if (i % 3 == 2) {
            CountedVector<std::uint8_t> hidden(rows.rows + 1);
            std::ranges::generate(hidden, [&] { return random() % 3 == 0; });
            parts[i].hidden_rows = Buffer::adopt(std::move(hidden));
        }
        append(rows, visible, parts[i].hidden_rows.as<std::uint8_t>());
    }
    return parts;
}

Rows read_final(const std::vector<PartView>& parts, const MergeRulePtr& rule) {
    const std::vector<std::size_t> columns = {0, 1, 2, 3};
    Rows rows;
    for (const FinalShare& share : plan_final(*make_layout(), *rule, parts, true)) {
        if (share.needs_merge) {
            const MergedChunks next = open_merge(make_layout(), rule, share.ranges(parts), columns);
            while (const std::optional<Chunk> chunk = next()) {
                append(*chunk, rows);
            }
        } else {
            const auto [part, begin, end] = share.rows.front();
            const PartView& view = parts[part];
            append(read_rows(*view.part, columns, begin, end - begin), rows,
                   view.hidden_rows ? view.hidden_rows.as<std::uint8_t>() + begin : nullptr);
        }
    }
    return model(Engine::plain, rows);
}

constexpr Engine engines[] = {Engine::plain, Engine::replacing, Engine::versioned, Engine::summing};

}  // namespace

TEST_CASE("merges and FINAL agree with a model of each engine") {
    const Workload workloads[] = {
        {1, 100, 30, 0},         {2000, 1, 700, 0},           {300, 20, 40, 35},          {5, 30'000, 1, 0},
        {5, 40'000, 100'000, 0}, {5, 30'000, 80'000, 60'000}, {3, 20'000, 20'000, 20'000}};
    const PartLayoutPtr layout = make_layout();
    for (const Engine engine : engines) {
        for (const Workload& workload : workloads) {
            CAPTURE(engine);
            CAPTURE(workload.keys);
            const ScratchFolder scratch;
            Rows visible;
            const std::vector<PartView> parts = make_parts(engine, workload, scratch, visible);
            const Rows expected = model(engine, visible);
            const MergeRulePtr rule = rule_of(engine);

            REQUIRE((to_rows(merge_parts(parts, rule, layout)) == expected));
            REQUIRE((read_final(parts, rule) == expected));
            PartWriter writer(FileSystem::real(), scratch / "merged", layout);
            merge_parts(parts, rule, writer, Cancellation());
            REQUIRE((to_rows(read_part(*writer.finish())) == expected));
        }
    }
}

TEST_CASE("an insert is sorted and reduced alike in memory and on its way to disk") {
    std::mt19937_64 random(5);
    const PartLayoutPtr layout = make_layout();
    const ScratchFolder scratch;
    for (const Engine engine : engines) {
        for (const bool in_long_runs : {false, true}) {
            Rows all;
            std::vector<Chunk> pieces;
            for (const std::size_t piece : {2, 0, 1}) {
                const Rows rows = random_rows(engine, {1, 7000, 5000, 5000}, piece, random);
                pieces.push_back(to_chunk(in_long_runs ? model(engine, rows) : rows));
                append(pieces.back(), all);
            }
            CHECK((to_rows(sort_and_reduce(*layout, *rule_of(engine), to_chunk(all))) == model(engine, all)));
            PartWriter writer(FileSystem::real(), scratch / "part", layout);
            sort_and_reduce(pieces, *rule_of(engine), writer);
            CHECK((to_rows(read_part(*writer.finish())) == model(engine, all)));
        }
    }
}

TEST_CASE("FINAL merges only the keys that parts of one partition share") {
    const PartLayoutPtr layout = make_layout();
    const auto part = [&](std::int64_t first, std::int64_t count, const char* partition) {
        Rows rows;
        for (std::int64_t key = first; key < first + count; ++key) {
            rows.push_back({.key = key});
        }
        return PartView{.part = std::make_shared<MemoryPart>(layout, to_chunk(rows)), .partition_id = partition};
    };
    const std::vector<PartView> parts = {part(0, 100'000, "a"), part(50'000, 10, "a"), part(0, 30'000, "b")};
    const MergeRulePtr rule = replacing_rule(std::nullopt);
    const auto final_rows = [&](bool across_partitions) {
        std::size_t rows = 0;
        for (const FinalShare& share : plan_final(*layout, *rule, parts, across_partitions)) {
            rows += share.needs_merge ? 0 : share.rows[0].end - share.rows[0].begin;
        }
        return rows;
    };
    CHECK(final_rows(false) > 125'000);
    CHECK(final_rows(true) > 60'000);
    CHECK(final_rows(true) <= 70'000);
}

TEST_CASE("FINAL's masks hide just what a merge drops, as parts come, merge, lose rows and go") {
    const PartLayoutPtr layout = make_layout();
    const MergeRulePtr rule = replacing_rule(2);
    FinalMasks masks(layout, rule);
    std::mt19937_64 random(6);
    const auto part_of = [&](const Chunk& rows) {
        return PartView{.part = std::make_shared<MemoryPart>(layout, rows)};
    };
    const auto new_part = [&](std::size_t rows) {
        return part_of(to_chunk(model(Engine::plain, random_rows(Engine::versioned, {1, rows, 3000, 0}, 0, random))));
    };
    const auto visible_rows = [](const std::vector<PartView>& views) {
        Rows visible;
        for (const PartView& view : views) {
            append(read_part(*view.part), visible, view.hidden_rows.as<std::uint8_t>());
        }
        return visible;
    };
    std::vector<PartView> slow_query;  // It holds its masks while later ones are made.
    Rows slow_query_rows;
    std::vector<PartView> parts = {new_part(9000), new_part(1500)};
    for (int step = 0; step < 150; ++step) {
        const std::size_t chosen = random() % parts.size();
        if (const std::size_t action = random() % 12; action == 0 && chosen > 0) {
            parts.erase(parts.begin() + chosen);
        } else if (action == 1) {
            CountedVector<std::uint8_t> hidden(parts[chosen].part->rows());
            std::ranges::generate(hidden, [&] { return random() % 4 == 0; });
            parts[chosen].hidden_rows = Buffer::adopt(std::move(hidden));
        } else if (action == 2) {
            parts.push_back(new_part(1));
            parts[chosen] = part_of(merge_parts(std::span(parts).subspan(chosen), rule, layout));
            parts.resize(chosen + 1);
        } else {
            parts.push_back(new_part(1 + random() % 20));
        }
        const std::vector<PartView> masked = masks.apply(parts, Cancellation());
        const Rows visible = visible_rows(masked);
        CAPTURE(step);
        REQUIRE((model(Engine::plain, visible) == to_rows(merge_parts(parts, rule, layout))));
        if (step % 10 == 0) {
            REQUIRE((visible_rows(slow_query) == slow_query_rows));
            slow_query = masked;
            slow_query_rows = visible;
        }
    }
}

TEST_CASE("a rule that needs whole runs gets them, however long they are") {
    const Chunk signs = {{Vector::constant(TypeId::int8, Value::integer(1), 1)}, 1};
    const auto signed_layout = std::make_shared<PartLayout>(PartLayout{.schema = {{"sign", TypeId::int8}}});
    std::vector<PartView> parts;
    for (const auto& [count, sign] : {std::pair{100'000, 1}, {99'999, -1}}) {
        const Chunk rows{{Vector::constant(TypeId::int8, Value::integer(sign), count)},
                         static_cast<std::size_t>(count)};
        parts.push_back({.part = std::make_shared<MemoryPart>(signed_layout, rows)});
    }
    CHECK(same_rows(merge_parts(parts, collapsing_rule(0), signed_layout), signs));
    CHECK(same_rows(merge_parts(parts, versioned_collapsing_rule(0), signed_layout), signs));
}

TEST_CASE("a cancelled merge stops") {
    const ScratchFolder scratch;
    Rows visible;
    const std::vector<PartView> parts = make_parts(Engine::plain, {2, 10, 10, 0}, scratch, visible);
    Cancellation cancellation;
    cancellation.cancel();
    PartWriter writer(FileSystem::real(), scratch / "merged", make_layout());
    CHECK_THROWS_AS(merge_parts(parts, plain_rule(), writer, cancellation), Error);
}

}  // namespace howdah
