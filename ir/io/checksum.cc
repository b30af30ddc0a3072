#include "ir/io/checksum.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "ir/io/tensor_data.h"
#include "ir/io/transfer.h"
#include "ir/status_macros.h"
#include "ir/visit.h"

namespace opshift::io {
namespace {

absl::StatusOr<std::string> Sha1(FileSystem& files, const FoundFile& found, Progress& progress) {
  ASSIGN_OR_RETURN(const std::unique_ptr<File> file, OpenFound(files, found));
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const auto check = [](bool ok) {
    return ok ? absl::OkStatus() : absl::InternalError("OpenSSL cannot compute SHA-1");
  };
  RETURN_IF_ERROR(check(context && EVP_DigestInit_ex(context.get(), EVP_sha1(), nullptr)));
  RETURN_IF_ERROR(ForEachChunk(*file, {0, found.info.size}, [&](std::string_view chunk) {
    RETURN_IF_ERROR(progress.Advance(std::ssize(chunk)));
    return check(EVP_DigestUpdate(context.get(), chunk.data(), chunk.size()));
  }));
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  RETURN_IF_ERROR(check(EVP_DigestFinal_ex(context.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr)));
  return digest;
}

absl::Status Verify(const ir::Tensor& tensor, const Source& source, absl::flat_hash_map<FileId, std::string>& digests,
                    Progress& progress) {
  ASSIGN_OR_RETURN(const ExternalBytes bytes, source.Find(tensor));
  const std::string_view stated = bytes.reference.checksum.value_or("");
  if (stated.empty()) return absl::OkStatus();
  std::string& digest = digests[bytes.file->info.id];
  if (digest.empty()) {
    ASSIGN_OR_RETURN(digest, Sha1(source.files(), *bytes.file, progress));
  }
  const std::string hex = absl::BytesToHexString(digest);
  if (absl::EqualsIgnoreCase(stated, hex) || stated == absl::Base64Escape(digest)) return absl::OkStatus();
  return AboutTensor(
      tensor, absl::DataLossError(absl::StrCat("its checksum is ", absl::CHexEscape(stated), ", but the SHA-1 of '",
                                               bytes.reference.location, "' is ", hex)));
}

}  // namespace

absl::Status VerifyChecksums(const ir::Model& model, const Source& source, Progress& progress) {
  absl::flat_hash_map<FileId, std::string> digests;
  absl::Status status;
  ir::ForEachTensor(model, [&](const ir::Tensor& tensor, const ir::TensorPlace&) {
    if (status.ok() && tensor.storage() == ir::Tensor::Storage::kExternal)
      status = Verify(tensor, source, digests, progress);
  });
  return status;
}

}  // namespace opshift::io
