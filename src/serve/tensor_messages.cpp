#include <utility>

#include "serve/messages.h"

namespace hotgraph::serve {
namespace {

using Message = api::TensorProto;

constexpr std::pair<DType, api::DataType> kDTypes[] = {
    {DType::float32, api::DT_FLOAT},       {DType::float64, api::DT_DOUBLE},
    {DType::float16, api::DT_HALF},        {DType::bfloat16, api::DT_BFLOAT16},
    {DType::int8, api::DT_INT8},           {DType::uint8, api::DT_UINT8},
    {DType::int16, api::DT_INT16},         {DType::uint16, api::DT_UINT16},
    {DType::int32, api::DT_INT32},         {DType::uint32, api::DT_UINT32},
    {DType::int64, api::DT_INT64},         {DType::uint64, api::DT_UINT64},
    {DType::complex64, api::DT_COMPLEX64}, {DType::complex128, api::DT_COMPLEX128},
    {DType::boolean, api::DT_BOOL},        {DType::string, api::DT_STRING},
};

/// Where a dtype's elements are listed. In memory, an element is one Part, or two if it is complex.
template <class Part, class List>
struct Field {
  const List& (Message::*read)() const;
  List* (Message::*write)();
};

template <class T>
using Numbers = google::protobuf::RepeatedField<T>;
using Strings = google::protobuf::RepeatedPtrField<std::string>;

template <class Visit>
void with_field_of(DType dtype, const Visit& visit) {
  using M = Message;
  switch (dtype) {
    case DType::boolean:
      return visit(Field<bool, Numbers<bool>>{&M::bool_val, &M::mutable_bool_val});
    case DType::int8:
      return visit(Field<int8_t, Numbers<int32_t>>{&M::int_val, &M::mutable_int_val});
    case DType::uint8:
      return visit(Field<uint8_t, Numbers<int32_t>>{&M::int_val, &M::mutable_int_val});
    case DType::int16:
      return visit(Field<int16_t, Numbers<int32_t>>{&M::int_val, &M::mutable_int_val});
    case DType::uint16:
      return visit(Field<uint16_t, Numbers<int32_t>>{&M::int_val, &M::mutable_int_val});
    case DType::int32:
      return visit(Field<int32_t, Numbers<int32_t>>{&M::int_val, &M::mutable_int_val});
    case DType::uint32:
      return visit(Field<uint32_t, Numbers<uint32_t>>{&M::uint32_val, &M::mutable_uint32_val});
    case DType::int64:
      return visit(Field<int64_t, Numbers<int64_t>>{&M::int64_val, &M::mutable_int64_val});
    case DType::uint64:
      return visit(Field<uint64_t, Numbers<uint64_t>>{&M::uint64_val, &M::mutable_uint64_val});
    case DType::float16:
    case DType::bfloat16:
      return visit(Field<uint16_t, Numbers<int32_t>>{&M::half_val, &M::mutable_half_val});
    case DType::float32:
      return visit(Field<float, Numbers<float>>{&M::float_val, &M::mutable_float_val});
    case DType::float64:
      return visit(Field<double, Numbers<double>>{&M::double_val, &M::mutable_double_val});
    case DType::complex64:
      return visit(Field<float, Numbers<float>>{&M::scomplex_val, &M::mutable_scomplex_val});
    case DType::complex128:
      return visit(Field<double, Numbers<double>>{&M::dcomplex_val, &M::mutable_dcomplex_val});
    case DType::string:
    case DType::list:
      return visit(Field<std::string, Strings>{&M::string_val, &M::mutable_string_val});
  }
}

DType dtype_of(const Message& message) {
  const auto found = std::ranges::find(kDTypes, message.dtype(), [](const auto& entry) { return entry.second; });
  require(found != std::end(kDTypes), "TensorFlow's dtype {} is not supported", static_cast<int>(message.dtype()));
  return found->first;
}

Dims shape_of(const Message& message) {
  require(message.tensor_shape().dim_size() <= kMaxRank, "it has more than {} axes", kMaxRank);
  Dims shape;
  for (const auto& dim : message.tensor_shape().dim()) shape.push_back(dim.size());
  require(!message.tensor_shape().unknown_rank() && std::ranges::all_of(shape, [](int64_t size) { return size >= 0; }),
          "its shape must be known");
  return shape;
}

/// A short message can stand for a huge tensor, as its last value is repeated.
double bytes_of(DType dtype, const Dims& shape, const Message& message) {
  double count = 1;
  // A model may turn an empty [n, 0] into a full [n, k].
  for (const int64_t extent : shape) count *= std::max<int64_t>(extent, 1);
  const auto& strings = message.string_val();
  const double repeats = strings.empty() ? 0 : std::max(count - strings.size(), 0.0) * strings.rbegin()->size();
  return count * size_of(dtype) + repeats;
}

Tensor from_content(DType dtype, const Dims& shape, const std::string& content) {
  require(dtype != DType::string, "strings belong in string_val, and not in tensor_content");
  const Tensor tensor = Tensor::view(dtype, shape, content.data());
  require(tensor.byte_size() == content.size(), "{}{} takes {} bytes, but tensor_content has {}", dtype, shape,
          tensor.byte_size(), content.size());
  require(dtype != DType::boolean || std::ranges::all_of(content, [](unsigned char byte) { return byte <= 1; }),
          "a bool must be 0 or 1");
  return tensor.aligned();
}

/// A list that is too short repeats its last element, and an empty one means zeros.
Tensor from_list(DType dtype, const Dims& shape, const Message& message) {
  Tensor tensor = Tensor::zeros(dtype, shape);
  with_field_of(dtype, [&]<class Part, class List>(Field<Part, List> field) {
    const List& list = (message.*field.read)();
    const std::span parts(reinterpret_cast<Part*>(tensor.mutable_data()), tensor.byte_size() / sizeof(Part));
    const size_t step = is_complex(dtype) ? 2 : 1;
    require(list.size() <= parts.size() && list.size() % step == 0, "{} values do not fit {}{}", list.size(), dtype,
            shape);
    std::ranges::copy(list, parts.begin());
    for (size_t at = list.size(); at < parts.size() && !list.empty(); ++at) parts[at] = parts[at - step];
  });
  return tensor;
}

}  // namespace

api::DataType to_message(DType dtype) {
  return std::ranges::find(kDTypes, dtype, [](const auto& entry) { return entry.first; })->second;
}

api::TensorShapeProto to_message(const Shape& shape) {
  api::TensorShapeProto message;
  message.set_unknown_rank(!shape.has_rank());
  for (const int64_t extent : shape.has_rank() ? shape.dims() : Dims()) message.add_dim()->set_size(extent);
  return message;
}

Message to_message(const Tensor& tensor) {
  Message message;
  message.set_dtype(to_message(tensor.dtype()));
  *message.mutable_tensor_shape() = to_message(Shape(tensor.shape()));
  with_field_of(tensor.dtype(), [&]<class Part, class List>(Field<Part, List> field) {
    const std::span parts(reinterpret_cast<const Part*>(tensor.data()), tensor.byte_size() / sizeof(Part));
    (message.*field.write)()->Assign(parts.begin(), parts.end());
  });
  return message;
}

Tensor to_tensor(const Message& message, size_t max_bytes, Claim& claim) {
  const DType dtype = dtype_of(message);
  const Dims shape = shape_of(message);
  const double bytes = bytes_of(dtype, shape, message);
  require(bytes <= max_bytes, "{}{} is more than the {} bytes that --max-request allows", dtype, shape, max_bytes);
  if (!message.tensor_content().empty()) return from_content(dtype, shape, message.tensor_content());
  claim.grow(bytes);
  return from_list(dtype, shape, message);
}

}  // namespace hotgraph::serve
