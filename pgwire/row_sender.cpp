#include "pgwire/row_sender.h"

#include <algorithm>

#include "core/interval.h"
#include "core/vector_builder.h"
#include "exec/result_writer.h"
#include "formats/formats.h"
#include "pgwire/replies.h"

namespace howdah::pgwire {
namespace {

constexpr std::size_t max_row_bytes = std::size_t{1} << 30;

Type without_predicates(const Type& type) {
    if (type.id() == TypeId::array) {
        return Type::array(without_predicates(type.element())).nullable(type.is_nullable());
    }
    return type.mark() == TypeMark::predicate ? type.marked(TypeMark::none) : type;
}

/// `P1Y2M3DT4H5M6.5S`.
std::string iso_8601(Interval interval) {
    constexpr std::int64_t minute = 60'000'000;
    const auto field = [](std::int64_t count, char unit) { return count == 0 ? "" : std::to_string(count) + unit; };
    std::string time =
        field(interval.microseconds / minute / 60, 'H') + field(interval.microseconds / minute % 60, 'M');
    const std::string date =
        field(interval.months / 12, 'Y') + field(interval.months % 12, 'M') + field(interval.days, 'D');
    if (const std::int64_t rest = interval.microseconds % minute; rest != 0 || (date.empty() && time.empty())) {
        time += fmt::format("{:.6f}", static_cast<double>(rest) / 1e6);
        time.resize(time.find_last_not_of('0') + 1);
        time.resize(time.size() - (time.ends_with('.') ? 1 : 0));
        time += 'S';
    }
    return "P" + date + (time.empty() ? "" : "T") + time;
}

Vector iso_8601_texts(const Vector& intervals) {
    const Type& type = intervals.type();
    VectorBuilder texts(Type(TypeId::string).nullable());
    for (std::size_t row = 0; row < intervals.size(); ++row) {
        if (intervals.is_null(row)) {
            texts.append_null();
            continue;
        }
        const Int128 value = intervals.value_at(row).as_integer();
        texts.append_string(iso_8601(type.id() == TypeId::interval ? Interval::of(value, type.interval_unit())
                                                                   : Interval::unpack(value)));
    }
    return texts.finish();
}

Vector encode_column(const Vector& values, ValueFormat format, const Settings& settings) {
    const bool is_iso = format == ValueFormat::text && travels_as(values.type()) == Oid::interval &&
                        settings.show("intervalstyle") == "iso_8601";
    return is_iso ? iso_8601_texts(values) : encode_values(values, format, *settings.time_zone);
}

/// As each row's message states it: without the byte of its type.
CountedVector<std::uint64_t> message_lengths(const Chunk& encoded) {
    CountedVector<std::uint64_t> lengths(encoded.rows,
                                         sizeof(std::int32_t) * (encoded.columns.size() + 1) + sizeof(std::int16_t));
    for (const Vector& column : encoded.columns) {
        const auto* values = column.values<std::string_view>();
        const std::uint8_t* nulls = column.nulls();
        for (std::size_t row = 0; row < encoded.rows; ++row) {
            lengths[row] += nulls != nullptr && nulls[row] != 0 ? 0 : values[row].size();
        }
    }
    if (const std::uint64_t longest = std::ranges::max(lengths); longest > max_row_bytes) {
        throw Error(SqlState::program_limit_exceeded, "a row of {} bytes is over the limit of {}", longest,
                    max_row_bytes);
    }
    return lengths;
}

/// Copies a short value as a whole block, which the padding behind strings and behind `place` allows.
char* store_value(char* place, std::string_view value) {
    constexpr std::size_t block_bytes = padding_bytes / 2;
    place = store_big_endian<std::int32_t>(place, value.size());
    if (value.size() > block_bytes) {
        std::memcpy(place, value.data(), value.size());
    } else if (!value.empty()) {
        std::memcpy(place, value.data(), block_bytes);
    }
    return place + value.size();
}

}  // namespace

std::optional<Schema> columns_as_sent(const std::optional<Schema>& columns, const std::string& format,
                                      const Settings& session) {
    std::optional<Schema> sent = columns && !format.empty() ? Schema{{format, TypeId::string}} : columns;
    if (sent && !session.postgres_manners) {
        for (NamedType& column : *sent) {
            column.type = without_predicates(column.type);
        }
    }
    return sent;
}

RowSender::RowSender(std::unique_ptr<Result> result, std::vector<ValueFormat> formats, const Settings& session)
    : result_(std::move(result)),
      formats_(std::move(formats)),
      columns_(columns_as_sent(result_->columns(), result_->format(), session)),
      has_ended_(!columns_) {
    if (columns_ && !result_->format().empty()) {
        line_format_ =
            open_output_format(result_->format(), *result_->columns(), FormatOptions::of(result_->settings()));
        line_format_->begin(lines_);
    }
}

std::optional<std::string> RowSender::send(MessageWriter& output, std::uint64_t max_rows) {
    for (std::uint64_t sent = 0; sent < max_rows;) {
        if (next_row_ == encoded_.rows && !refill()) {
            const std::string tag = result_->tag();
            return columns_ && tag == "SELECT" ? fmt::format("SELECT {}", sent) : tag;
        }
        sent += send_rows(output, std::min<std::uint64_t>(max_rows - sent, encoded_.rows - next_row_));
    }
    return std::nullopt;
}

bool RowSender::refill() {
    while (!has_ended_) {
        const std::optional<Chunk> chunk = line_format_ ? next_lines() : result_->next();
        has_ended_ |= !chunk;
        if (chunk && chunk->rows != 0) {
            encode(*chunk);
            return true;
        }
    }
    return false;
}

std::optional<Chunk> RowSender::next_lines() {
    if (!write_next(*result_, *line_format_, lines_)) {
        has_ended_ = true;
        if (!lines_.bytes.empty() && !lines_.bytes.ends_with('\n')) {
            lines_.bytes += '\n';
        }
    }
    VectorBuilder lines(TypeId::string);
    std::size_t begin = 0;
    for (std::size_t end = 0; (end = lines_.bytes.find('\n', begin)) != std::string::npos; begin = end + 1) {
        lines.append_string(std::string_view(lines_.bytes).substr(begin, end - begin));
    }
    lines_ = {.bytes = lines_.bytes.substr(begin)};
    const std::size_t rows = lines.size();
    return Chunk{.columns = {lines.finish()}, .rows = rows};
}

void RowSender::encode(const Chunk& chunk) {
    encoded_.columns.resize(columns_->size());
    for (std::size_t index = 0; index < columns_->size(); ++index) {
        const auto& [name, type] = (*columns_)[index];
        try {
            // The schema's type has the marks that the client was told of.
            const Vector& values = chunk.columns[index];
            encoded_.columns[index] = encode_column(values.with_type(type.nullable(values.type().is_nullable())),
                                                    format_at(formats_, index), result_->settings());
        } catch (Error& error) {
            throw error.within(fmt::format("column \"{}\"", name));
        }
    }
    encoded_.rows = chunk.rows;
    lengths_ = message_lengths(encoded_);
    next_row_ = 0;
}

std::size_t RowSender::send_rows(MessageWriter& output, std::size_t most) {
    const std::size_t first = next_row_;
    std::size_t bytes = 0;
    while (next_row_ < first + most && bytes < MessageWriter::batch_bytes) {
        bytes += 1 + lengths_[next_row_++];
    }
    output.add_messages(bytes, [&, end = next_row_](char* place) {
        for (std::size_t row = first; row < end; ++row) {
            *place++ = static_cast<char>(Reply::data_row);
            place = store_big_endian<std::int32_t>(place, lengths_[row]);
            place = store_big_endian<std::int16_t>(place, encoded_.columns.size());
            for (const Vector& column : encoded_.columns) {
                place = column.is_null(row) ? store_big_endian<std::int32_t>(place, -1)
                                            : store_value(place, column.values<std::string_view>()[row]);
            }
        }
    });
    return next_row_ - first;
}

}  // namespace howdah::pgwire
