#include "cluster/distributed/spool_file.h"

#include <algorithm>

#include "storage/log/sealed.h"
#include "storage/state/background.h"

namespace howdah::cluster {

static constexpr SealedKind spool_record{"howdahSW"};
static constexpr std::size_t spool_buffer_bytes = 1 << 20;

SpoolWriter::SpoolWriter(FileSystem& files, const Path& path)
    : files_(files), path_(path), open_path_(Path(path).concat(open_spool_suffix)) {}

SpoolWriter::~SpoolWriter() {
    if (file_) {
        attempt("remove a spool", [&] { files_.remove(open_path_); });
    }
}

void SpoolWriter::append(const Frame& frame) {
    ByteWriter record;
    record.write_string(seal(spool_record, frame.bytes));
    buffer_ += record.bytes();
    if (buffer_.size() >= spool_buffer_bytes) {
        flush();
    }
}

void SpoolWriter::cut_to(std::uint64_t size) {
    written_ = std::min(written_, size);
    buffer_.resize(size - written_);
}

void SpoolWriter::finish() {
    flush();
    file_->sync();
    files_.rename(open_path_, path_);
    file_.reset();
    files_.sync_folder(path_.parent_path());
}

void SpoolWriter::flush() {
    if (!file_) {
        file_ = files_.create(open_path_);
    }
    file_->write_at(written_, buffer_);
    written_ += buffer_.size();
    buffer_.clear();
}

SpoolReader::SpoolReader(FileSystem& files, Path path)
    : path_(std::move(path)), file_(files.map(path_)), records_(file_.bytes) {}

std::string SpoolReader::next() {
    std::string_view record;
    try {
        record = records_.read_string();
    } catch (const Error&) {
        throw Error(SqlState::data_corrupted, "file \"{}\" is damaged", path_.string());
    }
    return Frame{std::string(unseal(spool_record, record, path_))}.message();
}

}  // namespace howdah::cluster
