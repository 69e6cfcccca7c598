#include "core/error.h"

#include <algorithm>
#include <new>
#include <numeric>
#include <vector>

#include "core/ascii.h"
#include "core/memory.h"

namespace howdah {
namespace {

/// Insertions, deletions, substitutions and swaps of neighbours, whatever the case.
std::size_t edit_distance(std::string_view left, std::string_view right) {
    const auto same = [&](std::size_t i, std::size_t j) {
        return ascii_lower(left[i - 1]) == ascii_lower(right[j - 1]);
    };
    std::vector<std::size_t> older(right.size() + 1);
    std::vector<std::size_t> previous(right.size() + 1);
    std::vector<std::size_t> current(right.size() + 1);
    std::iota(current.begin(), current.end(), 0);
    for (std::size_t i = 1; i <= left.size(); ++i) {
        std::swap(older, previous);
        std::swap(previous, current);
        current[0] = i;
        for (std::size_t j = 1; j <= right.size(); ++j) {
            current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (same(i, j) ? 0 : 1)});
            if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
                current[j] = std::min(current[j], older[j - 2] + 1);
            }
        }
    }
    return current.back();
}

}  // namespace

std::string_view sqlstate_code(SqlState state) {
    switch (state) {
        case SqlState::successful_completion: return "00000";
        case SqlState::warning: return "01000";
        case SqlState::connection_failure: return "08006";
        case SqlState::protocol_violation: return "08P01";
        case SqlState::feature_not_supported: return "0A000";
        case SqlState::invalid_grant_operation: return "0LP01";
        case SqlState::cardinality_violation: return "21000";
        case SqlState::data_exception: return "22000";
        case SqlState::string_data_right_truncation: return "22001";
        case SqlState::numeric_value_out_of_range: return "22003";
        case SqlState::null_value_not_allowed: return "22004";
        case SqlState::invalid_datetime_format: return "22007";
        case SqlState::datetime_field_overflow: return "22008";
        case SqlState::sequence_generator_limit_exceeded: return "2200H";
        case SqlState::substring_error: return "22011";
        case SqlState::division_by_zero: return "22012";
        case SqlState::invalid_preceding_or_following_size: return "22013";
        case SqlState::invalid_argument_for_ntile_function: return "22014";
        case SqlState::interval_field_overflow: return "22015";
        case SqlState::invalid_argument_for_nth_value_function: return "22016";
        case SqlState::invalid_regular_expression: return "2201B";
        case SqlState::invalid_argument_for_logarithm: return "2201E";
        case SqlState::invalid_argument_for_power_function: return "2201F";
        case SqlState::invalid_row_count_in_limit_clause: return "2201W";
        case SqlState::character_not_in_repertoire: return "22021";
        case SqlState::invalid_parameter_value: return "22023";
        case SqlState::invalid_escape_sequence: return "22025";
        case SqlState::array_subscript_error: return "2202E";
        case SqlState::invalid_text_representation: return "22P02";
        case SqlState::invalid_binary_representation: return "22P03";
        case SqlState::bad_copy_file_format: return "22P04";
        case SqlState::untranslatable_character: return "22P05";
        case SqlState::not_null_violation: return "23502";
        case SqlState::foreign_key_violation: return "23503";
        case SqlState::unique_violation: return "23505";
        case SqlState::check_violation: return "23514";
        case SqlState::invalid_cursor_state: return "24000";
        case SqlState::active_sql_transaction: return "25001";
        case SqlState::read_only_sql_transaction: return "25006";
        case SqlState::no_active_sql_transaction: return "25P01";
        case SqlState::in_failed_sql_transaction: return "25P02";
        case SqlState::idle_in_transaction_session_timeout: return "25P03";
        case SqlState::invalid_sql_statement_name: return "26000";
        case SqlState::invalid_authorization_specification: return "28000";
        case SqlState::invalid_password: return "28P01";
        case SqlState::dependent_objects_still_exist: return "2BP01";
        case SqlState::invalid_cursor_name: return "34000";
        case SqlState::invalid_savepoint_specification: return "3B001";
        case SqlState::invalid_catalog_name: return "3D000";
        case SqlState::invalid_schema_name: return "3F000";
        case SqlState::serialization_failure: return "40001";
        case SqlState::statement_completion_unknown: return "40003";
        case SqlState::deadlock_detected: return "40P01";
        case SqlState::insufficient_privilege: return "42501";
        case SqlState::syntax_error: return "42601";
        case SqlState::invalid_name: return "42602";
        case SqlState::duplicate_column: return "42701";
        case SqlState::ambiguous_column: return "42702";
        case SqlState::undefined_column: return "42703";
        case SqlState::undefined_object: return "42704";
        case SqlState::duplicate_object: return "42710";
        case SqlState::duplicate_alias: return "42712";
        case SqlState::ambiguous_function: return "42725";
        case SqlState::grouping_error: return "42803";
        case SqlState::datatype_mismatch: return "42804";
        case SqlState::wrong_object_type: return "42809";
        case SqlState::invalid_foreign_key: return "42830";
        case SqlState::cannot_coerce: return "42846";
        case SqlState::undefined_function: return "42883";
        case SqlState::generated_always: return "428C9";
        case SqlState::reserved_name: return "42939";
        case SqlState::undefined_table: return "42P01";
        case SqlState::undefined_parameter: return "42P02";
        case SqlState::duplicate_cursor: return "42P03";
        case SqlState::duplicate_database: return "42P04";
        case SqlState::duplicate_prepared_statement: return "42P05";
        case SqlState::duplicate_schema: return "42P06";
        case SqlState::duplicate_table: return "42P07";
        case SqlState::invalid_column_reference: return "42P10";
        case SqlState::invalid_cursor_definition: return "42P11";
        case SqlState::invalid_table_definition: return "42P16";
        case SqlState::invalid_object_definition: return "42P17";
        case SqlState::indeterminate_datatype: return "42P18";
        case SqlState::invalid_recursion: return "42P19";
        case SqlState::windowing_error: return "42P20";
        case SqlState::disk_full: return "53100";
        case SqlState::out_of_memory: return "53200";
        case SqlState::too_many_connections: return "53300";
        case SqlState::program_limit_exceeded: return "54000";
        case SqlState::statement_too_complex: return "54001";
        case SqlState::object_not_in_prerequisite_state: return "55000";
        case SqlState::object_in_use: return "55006";
        case SqlState::cant_change_runtime_param: return "55P02";
        case SqlState::lock_not_available: return "55P03";
        case SqlState::query_canceled: return "57014";
        case SqlState::admin_shutdown: return "57P01";
        case SqlState::io_error: return "58030";
        case SqlState::undefined_file: return "58P01";
        case SqlState::config_file_error: return "F0000";
        case SqlState::raise_exception: return "P0001";
        case SqlState::internal_error: return "XX000";
        case SqlState::data_corrupted: return "XX001";
    }
    return "XX000";
}

Error&& Error::within(std::string_view place) {
    message_ = fmt::format("{}: {}", place, message_);
    return std::move(*this);
}

Error&& Error::suggesting(std::string_view name, std::span<const std::string> candidates) {
    constexpr std::size_t longest_compared = 256;
    if (name.size() > longest_compared) {
        return std::move(*this);
    }
    std::size_t distance_to_beat = (name.size() + 2) / 3 + 1;
    for (const std::string& candidate : candidates) {
        if (candidate.size() >= name.size() + distance_to_beat) {
            continue;
        }
        const std::size_t distance = edit_distance(name, candidate);
        if (distance < distance_to_beat && distance < name.size()) {
            distance_to_beat = distance;
            hint_ = fmt::format("Did you mean \"{}\"?", candidate);
        }
    }
    return std::move(*this);
}

Error&& Error::about(ErrorSubject subject) {
    subject_ = std::make_shared<const ErrorSubject>(std::move(subject));
    return std::move(*this);
}

Error&& Error::at(std::size_t offset) {
    offset_ = offset_.value_or(offset);
    return std::move(*this);
}

Error current_error() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return Error(SqlState::out_of_memory, "out of memory: the memory limit is {} MiB", memory_limit() >> 20)
            .with_hint("Work on fewer rows at once, or start the server with a higher --memory-limit.");
    } catch (const std::exception& exception) {
        return {SqlState::internal_error, "unexpected failure: {}", exception.what()};
    } catch (...) {
        return {SqlState::internal_error, "unexpected failure"};
    }
}

void fail_assertion(const char* condition, const char* file, int line) {
    throw Error(SqlState::internal_error, "assertion failed at {}:{}: {}", file, line, condition)
        .with_hint("This is a bug in Howdah. Please report it, with the statement that caused it.");
}

}  // namespace howdah
