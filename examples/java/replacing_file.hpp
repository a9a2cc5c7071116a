// A file that takes the place of another only once it is whole.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cuprim/interop/jni.hpp>
#include <filesystem>
#include <random>
#include <string>
#include <system_error>
#include <utility>

namespace example {

/// Members throw java.io.IOException.
class replacing_file {
 public:
  explicit replacing_file(const std::string& path) : name_(path) {
    namespace fs = std::filesystem;
    if (path.find('\0') != std::string::npos) {
      name_.erase(path.find('\0'));
      fail("the path goes on past a NUL");
    }
    std::error_code failure;
    const fs::file_status old = fs::status(path, failure);
    if (fs::exists(old)) {
      if (!fs::is_regular_file(old)) fail("it is not a regular file");
      require(access(path.c_str(), W_OK) == 0);
    }
    target_ = fs::weakly_canonical(path, failure);  // so that a link stays a link
    if (failure) fail(failure.message());
    draft_ = target_.parent_path() / (".draft-" + std::to_string(std::random_device{}()));
    file_ = std::fopen(draft_.c_str(), "wbx");
    require(file_ != nullptr);
    if (fs::exists(old)) fs::permissions(draft_, old.permissions(), failure);
  }
  replacing_file(const replacing_file&) = delete;
  replacing_file& operator=(const replacing_file&) = delete;
  ~replacing_file() {
    if (file_ != nullptr) std::fclose(file_);
    if (!draft_.empty()) std::remove(draft_.c_str());
  }

  void write(const void* data, std::size_t bytes) {
    require(std::fwrite(data, 1, bytes, file_) == bytes);
  }

  void commit() {
    require(std::fflush(file_) == 0 && fsync(fileno(file_)) == 0);
    require(std::fclose(std::exchange(file_, nullptr)) == 0);
    require(std::rename(draft_.c_str(), target_.c_str()) == 0);
    draft_.clear();
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw cuprim::jni::exception("java/io/IOException", "cannot write " + name_ + ": " + cause);
  }
  void require(bool succeeded) const {
    if (!succeeded) fail(std::generic_category().message(errno));
  }

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::FILE* file_ = nullptr;
};

}  // namespace example
