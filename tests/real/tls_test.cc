// Whom a process with a certificate lets in.
#include <gmock/gmock.h>
#include <openssl/ssl.h>

#include <csignal>
#include <filesystem>

#include "nodes/host/security/authority.h"
#include "nodes/host/security/pem.h"
#include "nodes/host/security/private_files.h"
#include "tests/real/raw_connection.h"
#include "tests/real/world.h"
#include "tests/support/assertions.h"

namespace tabletop::test {
namespace {

using security::Authority;
using security::TlsFiles;
using testing::HasSubstr;

// A caller that shows whatever it is given, and checks nothing.
class TlsCaller {
 public:
  TlsCaller(Address to, const std::optional<TlsFiles>& files, int newest = TLS1_3_VERSION) : tcp_(to) {
    std::signal(SIGPIPE, SIG_IGN);
    const security::Owned<SSL_CTX> context(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_max_proto_version(context.get(), newest);
    if (files) {
      EXPECT_EQ(SSL_CTX_use_certificate_file(context.get(), files->certificate.c_str(), SSL_FILETYPE_PEM), 1);
      EXPECT_EQ(SSL_CTX_use_PrivateKey_file(context.get(), files->key.c_str(), SSL_FILETYPE_PEM), 1);
    }
    session_.reset(SSL_new(context.get()));
    SSL_set_fd(session_.get(), tcp_.socket());
    admitted_ = SSL_connect(session_.get()) == 1 && IsAnswered(tcp_.Greeting());
  }

  bool admitted() const { return admitted_; }
  bool IsEchoed() const { return IsAnswered(OnTheWire("ping")); }
  std::string ServersCertificate() const { return security::ToPem(*SSL_get0_peer_certificate(session_.get())); }

 private:
  // Whether as many bytes come back.
  bool IsAnswered(std::string bytes) const {
    return SSL_write(session_.get(), bytes.data(), bytes.size()) > 0 &&
           SSL_read(session_.get(), bytes.data(), bytes.size()) == std::ssize(bytes);
  }

  RawConnection tcp_;
  std::unique_ptr<SSL, decltype(&SSL_free)> session_{nullptr, SSL_free};
  bool admitted_ = false;
};

Task<> CallOnce(Env& env, Address peer) {
  env.Send(peer, "ping");
  co_await env.stop_requested().Raised();
}

class Tls : public testing::Test {
 protected:
  Tls() { server_.Start(Echo); }

  TlsFiles Issue(const Authority& authority, const std::string& name, Duration lifetime = 24h) {
    const TlsFiles files = TlsFiles::In(top_.path() + "/" + name);
    EXPECT_OK(authority.Issue({name}, files, lifetime));
    return files;
  }

  Authority Foreign() { return Authority::Create(top_.path() + "/foreign", "ours").value(); }

  void Revoke(const std::string& name) {
    EXPECT_OK(authority_.Revoke(name));
    EXPECT_OK(authority_.Publish(server_files_));
  }

  ScratchDirectory top_;
  Authority authority_ = Authority::Create(top_.path() + "/authority", "ours").value();
  TlsFiles server_files_ = Issue(authority_, "server");
  RealProcess server_{{.listen = "127.0.0.2:0", .tls = server_files_, .limits = {.check_interval = 10ms}}};
};
using LargeTls = Tls;

TEST_F(Tls, MembersAndToolsExchangeMessagesOfEverySize) {
  EXPECT_TRUE(EchoesTo({.listen = "", .tls = Issue(authority_, "tool")}, server_.address()));
  EXPECT_OK(RealProcess({.tls = Issue(authority_, "member")}).Run([&](Env& env) -> Task<> {
    const std::vector<std::string> sent = {"", std::string(3 * kMiB + 1, 'x'), "last"};
    std::vector<std::string> received;
    Signal arrived(env);
    env.SetReceiver([&](Address /*from*/, std::string message) {
      received.push_back(std::move(message));
      arrived.NotifyAll();
    });
    for (const std::string& message : sent) env.Send(server_.address(), message);
    while (received.size() < sent.size()) CO_ASSERT_TRUE(co_await arrived.Next(30s));
    EXPECT_TRUE(received == sent);
  }));
}

TEST_F(Tls, CallerWithAWrongCertificateOrNoneIsTurnedAwayWithTheReason) {
  EXPECT_FALSE(TlsCaller(server_.address(), std::nullopt).admitted());
  EXPECT_TRUE(server_.Logs("it showed no certificate"));
  EXPECT_FALSE(TlsCaller(server_.address(), Issue(Foreign(), "stranger")).admitted());
  EXPECT_TRUE(server_.Logs("its certificate is not from this cluster's authority"));
  EXPECT_FALSE(TlsCaller(server_.address(), Issue(authority_, "late", -1h)).admitted());
  EXPECT_TRUE(server_.Logs("its certificate has expired"));

  const TlsFiles good = Issue(authority_, "good");
  EXPECT_FALSE(TlsCaller(server_.address(), good, TLS1_2_VERSION).admitted());
  EXPECT_TRUE(server_.Logs("it does not speak TLS 1.3"));
  EXPECT_TRUE(TlsCaller(server_.address(), good).admitted());
}

TEST_F(Tls, CallerChecksWhomItCalls) {
  RealProcess caller({.tls = Issue(Foreign(), "stranger")});
  caller.Start([&](Env& env) { return CallOnce(env, server_.address()); });
  EXPECT_TRUE(caller.Logs("its certificate is not from this cluster's authority"));
  EXPECT_TRUE(server_.Logs("it turned this process away: unknown CA"));
}

TEST_F(Tls, GoodCertificateDoesNotExcuseAnotherClustersId) {
  RealProcess caller({.cluster = {9}, .tls = Issue(authority_, "member")});
  caller.Start([&](Env& env) { return CallOnce(env, server_.address()); });
  EXPECT_TRUE(server_.Logs("it belongs to another cluster"));
}

TEST_F(Tls, PlainAndSecureProcessesDoNotMix) {
  RealProcess plain;
  plain.Start([&](Env& env) { return CallOnce(env, server_.address()); });
  EXPECT_TRUE(server_.Logs("it does not speak TLS 1.3"));
  EXPECT_FALSE(TlsCaller(plain.address(), server_files_).admitted());
  EXPECT_TRUE(plain.Logs("it speaks TLS, and this process has no certificate"));
}

TEST_F(Tls, RevocationCutsOpenConnectionsAndNewOnesAndSparesOthers) {
  const TlsFiles stolen = Issue(authority_, "stolen");
  const TlsCaller thief(server_.address(), stolen);
  const TlsCaller bystander(server_.address(), Issue(authority_, "bystander"));
  EXPECT_TRUE(thief.IsEchoed());

  Revoke("stolen");
  EXPECT_TRUE(server_.Logs("its certificate has been revoked"));
  EXPECT_FALSE(thief.IsEchoed());
  EXPECT_TRUE(bystander.IsEchoed());

  RealProcess again({.tls = stolen});
  again.Start([&](Env& env) { return CallOnce(env, server_.address()); });
  EXPECT_TRUE(again.Logs("it turned this process away: certificate revoked"));
}

TEST_F(Tls, RenewedAndReissuedCertificatesTakeHoldWithoutBreakingAConnection) {
  const TlsFiles member = Issue(authority_, "member");
  const TlsCaller before(server_.address(), member);
  const auto shows_the_file = [&] {
    return TlsCaller(server_.address(), member).ServersCertificate() ==
           security::ReadWholeFile(server_files_.certificate).value();
  };
  EXPECT_OK(authority_.Renew(server_files_));
  EXPECT_TRUE(Soon(shows_the_file));
  Issue(authority_, "server");
  EXPECT_TRUE(Soon(shows_the_file));
  EXPECT_TRUE(before.IsEchoed());
}

TEST_F(Tls, DamagedFilesLeaveTheOldOnesInForceAndHoldBackNoRevocation) {
  const TlsFiles member = Issue(authority_, "member");
  EXPECT_OK(security::WritePrivateFile(server_files_.certificate, "oops"));
  EXPECT_TRUE(server_.Logs("does not hold a certificate"));
  EXPECT_TRUE(TlsCaller(server_.address(), member).admitted());

  Revoke("member");
  EXPECT_TRUE(Soon([&] { return !TlsCaller(server_.address(), member).admitted(); }));
  std::filesystem::remove(server_files_.revocations);
  EXPECT_TRUE(server_.Logs("No such file"));
  EXPECT_FALSE(TlsCaller(server_.address(), member).admitted());
}

TEST_F(LargeTls, OpenConnectionEndsWhenItsCertificateExpires) {
  const TlsCaller caller(server_.address(), Issue(authority_, "brief", 6s));
  EXPECT_TRUE(caller.IsEchoed());
  EXPECT_TRUE(server_.Logs("its certificate has expired"));
  EXPECT_FALSE(caller.IsEchoed());
}

TEST_F(Tls, ProcessWithUnusableFilesDoesNotStartAndNamesTheCure) {
  const auto error = [](const TlsFiles& files) { return host::Process::Create({.tls = files}).status().ToString(); };
  const auto with = [&](std::string TlsFiles::* part, const TlsFiles& from) {
    TlsFiles files = server_files_;
    files.*part = from.*part;
    return files;
  };
  const TlsFiles foreign = Issue(Foreign(), "stranger");
  EXPECT_THAT(error(Issue(authority_, "late", -1h)), HasSubstr("has expired; renew it"));
  EXPECT_THAT(error(with(&TlsFiles::key, foreign)), HasSubstr("is not the key of"));
  EXPECT_THAT(error(with(&TlsFiles::revocations, foreign)), HasSubstr("was not signed by"));
  EXPECT_THAT(error(with(&TlsFiles::revocations, TlsFiles::In(top_.path()))), HasSubstr("No such file"));
  Revoke("server");
  EXPECT_THAT(error(server_files_), HasSubstr("has been revoked"));
}

}  // namespace
}  // namespace tabletop::test
