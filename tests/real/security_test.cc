// The authority's and the tokens' files.
#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "nodes/host/security/authority.h"
#include "nodes/host/security/keyring.h"
#include "nodes/host/security/private_files.h"
#include "nodes/host/security/tokens.h"
#include "tests/real/world.h"
#include "tests/support/assertions.h"

namespace tabletop::security {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Rewrites a file as an editor on Windows might save it.
void Resave(const std::string& path) {
  const std::string text = absl::StrReplaceAll(ReadWholeFile(path).value(), {{"\n", " \r\n"}});
  EXPECT_OK(WritePrivateFile(path, "\xef\xbb\xbf" + text + "\r\n"));
}

class Security : public testing::Test {
 protected:
  TlsFiles FilesOf(const std::string& name) const { return TlsFiles::In(top_.path() + "/" + name); }
  Authority NewAuthority(const std::string& name = "ca") const {
    return Authority::Create(top_.path() + "/" + name, "demo").value();
  }

  test::ScratchDirectory top_;
  std::string tokens_ = top_.path() + "/tokens";
};

TEST_F(Security, EverythingWrittenIsPrivateWhateverTheUmaskAndLeavesNoDraft) {
  const absl::Cleanup restore = [before = umask(0)] { umask(before); };
  EXPECT_OK(NewAuthority().Issue({"a"}, FilesOf("deep/down")));
  EXPECT_OK(AddToken(tokens_, "ann"));
  EXPECT_FALSE(WritePrivateFile(top_.path() + "/deep", "over a directory").ok());
  EXPECT_THAT(
      test::ModesUnder(top_.path()),
      testing::Each(testing::MatchesRegex("(ca|ca/issued|deep|deep/down) 700|(.*\\.(crt|crl|key|lock)|tokens) 600")));
}

TEST_F(Security, AuthorityIsNeverMadeTwiceNorByOpeningIt) {
  EXPECT_CODE(kNotFound, Authority::Open(top_.path() + "/ca"));
  EXPECT_OK(NewAuthority().Issue({"a"}, FilesOf("a")));
  EXPECT_CODE(kAlreadyExists, Authority::Create(top_.path() + "/ca", "other"));
  EXPECT_OK(Authority::Open(top_.path() + "/ca").value().Renew(FilesOf("a")));
}

TEST_F(Security, RenewalKeepsTheSubjectAndKeyOfEvenAnExpiredCertificate) {
  const Authority authority = NewAuthority();
  const Subject subject{"rack 1, left", {"db.example", "*.db.example", "10.0.0.1", "::1"}};
  EXPECT_OK(authority.Issue(subject, FilesOf("a"), -1h));
  const std::string key = ReadWholeFile(FilesOf("a").key).value();
  EXPECT_OK(authority.Renew(FilesOf("a")));

  EXPECT_EQ(ReadWholeFile(FilesOf("a").key).value(), key);
  const IssuedCertificate renewed = authority.List().value().at(1);
  EXPECT_EQ(renewed.subject.name, subject.name);
  EXPECT_EQ(renewed.subject.hosts, subject.hosts);
  EXPECT_EQ(Keyring::Load(FilesOf("a")).value().expiry(), renewed.expires);
  EXPECT_GT(renewed.expires, std::chrono::system_clock::now() + kCertificateLifetime - 1h);
  EXPECT_CODE(kFailedPrecondition, NewAuthority("other").Renew(FilesOf("a")));
}

TEST_F(Security, RevokingASerialTakesAllWithItsKeyAndANameTakesAllWithThatName) {
  const Authority authority = NewAuthority();
  EXPECT_OK(authority.Issue({"a"}, FilesOf("old"), 1h));
  EXPECT_OK(authority.Renew(FilesOf("old"), 2h));
  EXPECT_OK(authority.Issue({"a"}, FilesOf("new")));
  EXPECT_OK(authority.Issue({"b"}, FilesOf("b")));
  const auto revoked = [&] {
    std::string marks;
    for (const auto list = authority.List().value(); const IssuedCertificate& one : list)
      marks += one.revoked ? 'x' : '-';
    return marks;
  };

  EXPECT_EQ(authority.Revoke(authority.List().value().front().serial).value().size(), 2);
  EXPECT_EQ(revoked(), "xx--");
  EXPECT_CODE(kFailedPrecondition, authority.Renew(FilesOf("old")));
  EXPECT_OK(authority.Revoke("a"));
  EXPECT_EQ(revoked(), "xxx-");
  EXPECT_CODE(kNotFound, authority.Revoke("c"));
}

TEST_F(Security, NamesThatACertificateCannotHoldAreRefused) {
  const Authority authority = NewAuthority();
  const std::vector<Subject> subjects = {{""},
                                         {std::string(65, 'a')},
                                         {"a\n"},
                                         {"a", {""}},
                                         {"a", {"x,DNS:y"}},
                                         {"a", {"host:80"}},
                                         {"a", {std::string("10.0.0.1\0x", 10)}}};
  for (const Subject& subject : subjects) EXPECT_CODE(kInvalidArgument, authority.Issue(subject, FilesOf("a")));
  EXPECT_THAT(authority.List().value(), testing::IsEmpty());
}

TEST_F(Security, FilesSavedAsOnWindowsStillWork) {
  const TlsFiles files = FilesOf("a");
  EXPECT_OK(NewAuthority().Issue({"a"}, files));
  const NewToken token = AddToken(tokens_, "ann").value();
  for (const std::string& path : {files.certificate, files.key, files.authority, files.revocations, tokens_})
    Resave(path);
  EXPECT_OK(Keyring::Load(files));
  EXPECT_EQ(TokenChecker(tokens_).PrincipalOf(token.secret).value_or(""), "ann");
}

TEST_F(Security, TokenWorksFromWhenItIsAddedUntilItIsRevoked) {
  const TokenChecker checker(tokens_);
  EXPECT_CODE(kUnauthenticated, checker.PrincipalOf(""));
  const NewToken first = AddToken(tokens_, "ann").value();
  const NewToken second = AddToken(tokens_, "ann").value();
  const NewToken bobs = AddToken(tokens_, "bob@example.com").value();
  EXPECT_EQ(checker.PrincipalOf(first.secret).value(), "ann");

  EXPECT_OK(RevokeTokens(tokens_, first.info.id));
  EXPECT_CODE(kUnauthenticated, checker.PrincipalOf(first.secret));
  EXPECT_EQ(checker.PrincipalOf(second.secret).value(), "ann");
  EXPECT_OK(RevokeTokens(tokens_, "ann"));
  EXPECT_CODE(kUnauthenticated, checker.PrincipalOf(second.secret));
  EXPECT_CODE(kNotFound, RevokeTokens(tokens_, "ann"));
  EXPECT_THAT(ListTokens(tokens_).value(), ElementsAre(testing::Field(&TokenInfo::created, bobs.info.created)));
  EXPECT_CODE(kInvalidArgument, AddToken(tokens_, "two\nlines"));
}

TEST_F(Security, NothingInATokenFileIsAToken) {
  const NewToken token = AddToken(tokens_, "ann").value();
  const std::string text = ReadWholeFile(tokens_).value();
  EXPECT_THAT(text, testing::Not(HasSubstr(token.secret.substr(3, 16))));
  EXPECT_CODE(kUnauthenticated, TokenChecker(tokens_).PrincipalOf(text.substr(text.find(token.info.id), 64)));
}

TEST_F(Security, DamagedOrNewerTokenFileLetsNobodyInAndIsLeftAlone) {
  const TokenChecker checker(tokens_);
  const NewToken token = AddToken(tokens_, "ann").value();
  EXPECT_OK(checker.PrincipalOf(token.secret));
  const std::string good = ReadWholeFile(tokens_).value();
  const std::pair<std::string, std::string> cases[] = {
      {good + "oops\n", "tokens:3: expected a hash"},
      {absl::StrReplaceAll(good, {{"tokens 1", "tokens 2"}}), "tokens:1: a newer version"}};
  for (const auto& [text, complaint] : cases) {
    EXPECT_OK(WritePrivateFile(tokens_, text));
    EXPECT_CODE(kUnavailable, checker.PrincipalOf(token.secret));
    EXPECT_THAT(AddToken(tokens_, "bob").status().ToString(), HasSubstr(complaint));
    EXPECT_EQ(ReadWholeFile(tokens_).value(), text);
  }
}

TEST_F(Security, TokenFileThatIsBeingCopiedOverInvitesAnotherTry) {
  const TokenChecker checker(tokens_);
  const NewToken token = AddToken(tokens_, "ann").value();
  EXPECT_OK(checker.PrincipalOf(token.secret));
  const std::string good = ReadWholeFile(tokens_).value();
  std::filesystem::remove(tokens_);
  EXPECT_CODE(kUnavailable, checker.PrincipalOf(token.secret));
  EXPECT_OK(WritePrivateFile(tokens_, ""));
  EXPECT_CODE(kUnavailable, checker.PrincipalOf(token.secret));
  EXPECT_OK(WritePrivateFile(tokens_, good));
  EXPECT_OK(checker.PrincipalOf(token.secret));
}

TEST_F(Security, TokensAddedAtOnceAreAllKept) {
  std::vector<std::thread> adders(8);
  for (std::thread& adder : adders) adder = std::thread([&] { EXPECT_OK(AddToken(tokens_, "ann")); });
  for (std::thread& adder : adders) adder.join();
  EXPECT_EQ(ListTokens(tokens_).value().size(), adders.size());
}

}  // namespace
}  // namespace tabletop::security
