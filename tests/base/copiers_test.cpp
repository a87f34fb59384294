#include "base/copiers.h"

#include <gtest/gtest.h>

#include "base/parallel.h"
#include "hotgraph/tensor.h"

namespace hotgraph {
namespace {

void expect_to_copy(Copiers& copiers, int64_t bytes, Copiers::Reader reader) {
  // The source is misaligned, and the last byte of the destination is a guard.
  std::vector<std::byte> source(bytes + 1);
  for (size_t index = 0; index < source.size(); ++index) source[index] = static_cast<std::byte>(1 + index % 251);
  Tensor copy = Tensor::zeros(DType::uint8, {bytes + 1});
  copiers.copy(std::span(source).subspan(1), copy.mutable_data(), reader);
  EXPECT_TRUE(std::equal(source.begin() + 1, source.end(), copy.data())) << bytes;
  EXPECT_EQ(copy.data()[bytes], std::byte{0});
}

TEST(Copiers, ServeSeveralCallersAtOnce) {
  Copiers copiers;
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      const ThreadLimit limit(4);
      for (const auto reader : {Copiers::Reader::cpu, Copiers::Reader::device}) {
        for (const int64_t bytes : {0, 31, 65536, 65537, 2000003}) expect_to_copy(copiers, bytes, reader);
      }
    });
  }
}

}  // namespace
}  // namespace hotgraph
