#include "serve/messages.h"

namespace hotgraph::serve {
namespace {

void describe(const std::vector<TensorSpec>& specs, google::protobuf::Map<std::string, api::TensorInfo>& infos) {
  for (const auto& [name, dtype, shape] : specs) {
    api::TensorInfo& info = infos[name];
    info.set_name(name);
    info.set_dtype(to_message(dtype));
    *info.mutable_tensor_shape() = to_message(shape);
  }
}

api::ModelVersionStatus::State state_of(const VersionStatus& status) {
  if (status.state == VersionStatus::State::loading) return api::ModelVersionStatus::LOADING;
  return status.state == VersionStatus::State::ended ? api::ModelVersionStatus::END
                                                     : api::ModelVersionStatus::AVAILABLE;
}

}  // namespace

ModelSpec to_spec(const api::ModelSpec& message) {
  ModelSpec spec{message.name()};
  if (message.has_version()) spec.version = message.version().value();
  if (message.has_version_label()) spec.label = message.version_label();
  return spec;
}

api::ModelSpec spec_of(const Version& version) {
  api::ModelSpec message;
  message.set_name(version.model());
  message.mutable_version()->set_value(version.number());
  return message;
}

api::SignatureDefMap signatures_of(const Version& version) {
  api::SignatureDefMap message;
  for (const Signature& signature : version.signatures()) {
    api::SignatureDef& definition = (*message.mutable_signature_def())[signature.name];
    describe(signature.inputs, *definition.mutable_inputs());
    describe(signature.outputs, *definition.mutable_outputs());
    definition.set_method_name("tensorflow/serving/predict");
  }
  return message;
}

api::GetModelStatusResponse to_message(const ByVersion<VersionStatus>& statuses) {
  api::GetModelStatusResponse message;
  for (const auto& [number, status] : statuses) {
    api::ModelVersionStatus& entry = *message.add_model_version_status();
    entry.set_version(number);
    entry.set_state(state_of(status));
    entry.mutable_status()->set_error_code(status.error.empty() ? api::StatusProto::OK : api::StatusProto::UNKNOWN);
    entry.mutable_status()->set_error_message(status.error);
  }
  return message;
}

}  // namespace hotgraph::serve
