dnl For /etc/mail/sendmail.mc, above the MAILER lines and below any OpenDKIM and OpenDMARC filters.
dnl With no F= flag, mail is delivered unscanned while the milter is down.
dnl T= raises the timeouts for a busy milter: by default Sendmail times out after ten seconds.
INPUT_MAIL_FILTER(`phishweir', `S=inet:8899@127.0.0.1, T=C:10s;S:1m;R:1m;E:5m')dnl
dnl
dnl With "trusted_auth_ids = mx.example.com", reject incoming mail that uses that authserv-id.
dnl Releases are accepted, because Phishweir renames their headers with that authserv-id.
dnl These lines go at the end of sendmail.mc, without their "dnl ". Tabs separate R line fields.
dnl LOCAL_CONFIG
dnl Kforged_result regex -aFORGED -m ^[[:space:]]*mx\.example\.com
dnl HAuthentication-Results: $>+ForgedResult
dnl LOCAL_RULESETS
dnl SForgedResult
dnl R$*	$: $(forged_result $&{currHeader} $: OK $)
dnl ROK	$@ OK
dnl R$*	$#error $@ 5.7.1 $: "550 Forged Authentication-Results header"
