# Files mail with the verdict phish in the Junk folder, and flags mail with the verdict suspect.
# To apply it to every user, copy it to /etc/dovecot, compile it with sievec, and set in Dovecot 2.4:
#     sieve_script phishweir {
#       type = before
#       path = /etc/dovecot/phishweir.sieve
#     }
# In Dovecot 2.3, set sieve_before = /etc/dovecot/phishweir.sieve in the plugin block.
require ["fileinto", "imap4flags", "mailbox"];

if header :is "X-Phishweir-Verdict" "phish" {
    fileinto :create "Junk";
    stop;
} elsif header :is "X-Phishweir-Verdict" "suspect" {
    addflag "$Phishing";
}
