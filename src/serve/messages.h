// Between hotgraph's types and Serving's messages.
#pragma once

#include <serving.pb.h>

#include "serve/allowance.h"
#include "serve/model.h"

namespace hotgraph::serve {

namespace api = ::tensorflow::serving;

api::DataType to_message(DType dtype);
api::TensorShapeProto to_message(const Shape& shape);
/// Its elements are in the field of their type, as Serving's are, since clients read `float_val` and its kin.
api::TensorProto to_message(const Tensor& tensor);
/// It may point into the message. Throws if that is malformed, or stands for more than `max_bytes`.
Tensor to_tensor(const api::TensorProto& message, size_t max_bytes, Claim& claim);

ModelSpec to_spec(const api::ModelSpec& message);
api::ModelSpec spec_of(const Version& version);
api::SignatureDefMap signatures_of(const Version& version);
api::GetModelStatusResponse to_message(const ByVersion<VersionStatus>& statuses);

/// The one kind of metadata that Serving has.
inline constexpr const char* kSignatures = "signature_def";

}  // namespace hotgraph::serve
