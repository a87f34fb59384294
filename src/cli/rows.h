// The labelled lines that reports are made of.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports.h"
#include "terminal.h"

namespace hotgraph::cli {

constexpr size_t kListedLayers = 12;

/// A label and its text. Every name from a model passes through here.
template <class... Args>
void row(std::string_view label, fmt::format_string<Args...> text, Args&&... args) {
  fmt::println("{:<13}{}", label, printable(fmt::format(text, std::forward<Args>(args)...)));
}

/// Such as "1 kernel" or "2 kernels".
std::string count_text(size_t count, std::string_view noun);
/// Such as "a, b, c and 5 more".
std::string list_text(const std::vector<std::string>& words);
std::string spec_text(const TensorSpec& spec);
std::string shapes_text(const NamedShapes& shapes);
std::string size_text(size_t bytes);
std::string precision_text(const Setup& setup);
/// Such as "97.0% in int8, 3.0% in fp16".
std::string work_text(const Accuracy& accuracy);

void print_reasons(std::string_view label, const Reasons& reasons);
/// It names the first `most_layers` of those that were raised.
void print_accuracy(const Accuracy& accuracy, Precision precision, size_t most_layers);
void print_setup(const Setup& setup);
void print_slow_path(const SlowPath& path);

}  // namespace hotgraph::cli
