#include "serve/tls.h"

#include <openssl/ssl.h>

#include "base/error.h"
#include "serve/storage.h"

namespace hotgraph::serve {

std::optional<Tls> read_tls(const TlsFiles& files) {
  // A packaged OpenSSL would look for its settings, which can load code, in the folder where it was packaged.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  if (files.certificate.empty() && files.key.empty() && files.client_authorities.empty()) return std::nullopt;
  require(!files.certificate.empty() && !files.key.empty(), "TLS needs both a certificate and its key");
  Tls tls{read_text(files.certificate), read_text(files.key)};

  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> trial(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  // OpenSSL would otherwise ask the terminal for a password.
  SSL_CTX_set_default_passwd_cb(trial.get(), [](char*, int, int, void*) { return -1; });
  require(SSL_CTX_use_certificate_chain_file(trial.get(), files.certificate.c_str()) == 1,
          "{} is not a PEM certificate", files.certificate.string());
  require(SSL_CTX_use_PrivateKey_file(trial.get(), files.key.c_str(), SSL_FILETYPE_PEM) == 1 &&
              SSL_CTX_check_private_key(trial.get()) == 1,
          "{} is not the unencrypted PEM key of {}", files.key.string(), files.certificate.string());
  if (files.client_authorities.empty()) return tls;

  tls.client_authorities = read_text(files.client_authorities);
  require(SSL_CTX_load_verify_file(trial.get(), files.client_authorities.c_str()) == 1, "{} holds no PEM certificate",
          files.client_authorities.string());
  return tls;
}

}  // namespace hotgraph::serve
