/* Tests the sender, link and content signals, with and without a local configuration. */
#include "classifier/identity_lookup.h"
#include "classifier/inference.h"
#include "features/mime/message_parser.h"
#include "tests/support/assertions.h"
#include "tests/support/files.h"
#include "trainer/corpus/lists.h"

#define PAYPAL "From: PayPal <service@paypal.com>\n"
#define UNKNOWN_SENDER "From: Ann Vale <ann@quernmore-tiles.com>\n"
#define RESULTS "Authentication-Results: mx.northgate.org; "
#define LINK(url) "<a href='" url "'>Open</a>"

typedef struct {
    const char *headers;
    const char *html;
    const char
        *expected_signals; /* Signals that must be above 0, or must not if prefixed with "!". */
} SignalCase;

static const SignalCase default_cases[] = {
    {PAYPAL, LINK("https://www.paypal.com/x"),
     "sender-known sender-consistent links-home !links-away !brand-in-name"},
    {PAYPAL, LINK("https://www.paypal.de/x"), "sender-consistent !links-away"},
    {PAYPAL, LINK("https://quernmore-tiles.com/x"), "link-leaves-brand link-unknown !sender-known"},
    {PAYPAL "Reply-To: desk@freepost.com\n", "Write back.", "reply-elsewhere !sender-known"},
    {"From: PayPal Support <a@quernmore-tiles.com>\n", "Hello", "brand-in-name !name-fits"},
    {"From: Pаy​Pal <a@quernmore-tiles.com>\n", "Hello", "brand-in-name header-disguised"},
    {"From: Apple Card <a@post.card.apple>\n", "Hello", "sender-known !brand-in-name"},
    {"From: Quernmore Tiles <a@quernmore-tiles.com>\n", "From all at Quernmore",
     "name-fits domain-in-text !sender-irregular"},
    {"From: Prize, <a@quernmore-tiles.com>\n", "Hello", "sender-irregular"},
    {"From: \"boss@northgate.org\" <x@freepost.com>\n", "Hello",
     "name-has-address sender-freemail"},
    {"From: a@notices.freepost.com\n", "Hello", "!sender-freemail"},
    {"From: a@facebook.com\n", "Hello", "sender-known !sender-freemail"},
    {UNKNOWN_SENDER, "Write to claims@freepost.com", "contact-freemail"},
    {UNKNOWN_SENDER "To: Kim <kim@freepost.com>\n", "Sent to kim@freepost.com",
     "!contact-freemail"},
    {"From: PayPal <a@paypai.com>\n", "Hello", "sender-lookalike brand-in-name !sender-known"},
    {UNKNOWN_SENDER, "&gt; From: bob@freepost.com", "!contact-freemail"},
    {"From: a@microsoft.com\n", LINK("https://forms.office.com/r/x"),
     "link-user-content !sender-known"},
    {"From: a@paypa1.com\n", "Hello", "sender-lookalike"},
    {"From: a@yahoo.com.invalid\n", "Hello", "!sender-lookalike"},
    {"From: a@xk7q2z9vbnm.com\n", "Hello", "sender-random"},
    {UNKNOWN_SENDER, LINK("https://rnicrosoft.com/"), "link-lookalike"},
    {UNKNOWN_SENDER, LINK("https://xn--pypal-4ve.com/"), "link-lookalike"},
    {UNKNOWN_SENDER, LINK("https://paypal.com.renew-now.net/"), "link-lookalike"},
    {UNKNOWN_SENDER, LINK("https://pineapple.com/"), "!link-lookalike"},
    {UNKNOWN_SENDER, "<a href='https://renew-now.net/'>www.paypal.com</a>", "link-mismatch"},
    {UNKNOWN_SENDER, "<a href='https://u1.ct.sendgrid.net/ls/click?upn=1'>www.paypal.com</a>",
     "links-tracked !link-mismatch"},
    {UNKNOWN_SENDER,
     "<a href='https://url.us.m.mimecastprotect.com/s/x?domain=paypal.com'>paypal.com</a>",
     "links-tracked !link-mismatch"},
    {PAYPAL, LINK("https://url.us.m.mimecastprotect.com/s/x?domain=paypal.com"), "!links-home"},
    {UNKNOWN_SENDER, LINK("https://url.us.m.mimecastprotect.com/s/x?domain=quernmore-tiles.com"),
     "!links-home"},
    {UNKNOWN_SENDER, LINK("https://url.us.m.mimecastprotect.com/s/x?domain=rnicrosoft.com"),
     "link-lookalike"},
    {PAYPAL, LINK("https://r.example/?url=https://paypal.com/&next=https://bad.example/"),
     "link-leaves-brand !links-home"},
    {PAYPAL, LINK("https://bad.example/?ref=https://paypal.com/"), "!links-home"},
    {UNKNOWN_SENDER, LINK("https://renew.pages.dev/"), "link-free-hosting"},
    {UNKNOWN_SENDER, LINK("https://sho.rt/a"), "link-shortener"},
    {UNKNOWN_SENDER, LINK("http://203.0.113.9/"), "link-obscured"},
    {UNKNOWN_SENDER, LINK("http://192.168.1.9/") LINK("http://localhost:8080/"),
     "!link-obscured !links-away"},
    {UNKNOWN_SENDER, "News from Blue Harbor " LINK("https://blueharbor.org/"), "links-named"},
    {UNKNOWN_SENDER, "Go to https://blueharbor.org/ now", "links-doubtful !links-named"},
    {UNKNOWN_SENDER, "<a href='https://renew-now.net/'><img src=a.png></a>", "image-link"},
    {UNKNOWN_SENDER "Subject: Your Netflix plan\n", LINK("https://renew-now.net/"),
     "brand-in-subject"},
    {UNKNOWN_SENDER "Subject: Your Netflix plan\n", LINK("https://netflix.com/"),
     "!brand-in-subject"},
    {UNKNOWN_SENDER, "An apple for the follow-ups, says bob@yahoo.com", "!brand-in-text"},
    {UNKNOWN_SENDER, "<form action='https://renew-now.net/'><input type=password></form>", "form"},
    {UNKNOWN_SENDER, "We charged $399. To cancel, call +1 (808) 555-0142.", "callback"},
    {UNKNOWN_SENDER, "Call me on +1 (808) 555-0142.", "!callback"},
    {UNKNOWN_SENDER, "Please pay this invoice to our new bank account.", "payment-change"},
    {RESULTS "dmarc=pass header.from=paypal.com\n" PAYPAL, "Hello", "!auth-pass"},
};

#define TO_KIM "To: Kim Lee <Kim@mail.northgate.org>\n"
#define ESTABLISHED_SENDER "From: news@mail.harbour-lights.org\n"

static const SignalCase identity_cases[] = {
    {ESTABLISHED_SENDER, LINK("https://harbour-lights.org/"),
     "sender-established !sender-unlisted !link-unlisted"},
    {ESTABLISHED_SENDER, LINK("https://harbour-lights.org/") LINK("https://renew-now.net/"),
     "!sender-established link-unlisted"},
    {"From: Rewards <paypal@harbour-lights.org>\n", LINK("https://www.harbour-lights.org/a"),
     "!brand-in-address"},
    {"From: Rewards <paypal@harbour-lights.org>\n",
     LINK("https://www.harbour-lights.org/a") LINK("https://renew-now.net/"), "brand-in-address"},
    {"From: Rewards <paypal@harbour-lights.org>\n", "Hello", "brand-in-address"},
    {ESTABLISHED_SENDER, LINK("https://sho.rt/a"), "!sender-established"},
    {ESTABLISHED_SENDER, LINK("https://renew.pages.dev/"), "!sender-established link-unlisted"},
    {UNKNOWN_SENDER, LINK("https://kyc-check-92003.harbour-lights.org/"), "link-unlisted"},
    {"From: a@renew.pages.dev\n", "Hello", "sender-unlisted"},
    {"From: a@shop.example.com\n", "Hello", "sender-unlisted !sender-established"},
    {"From: Tolaren <a@tolaren.quest>\n", "See Tolaren at https://tolaren.quest/a",
     "sender-rare-suffix link-rare-suffix !links-home !name-fits !domain-in-text"},
    {UNKNOWN_SENDER "To: undisclosed-recipients:;\n", "Hello", "recipients-hidden"},
    {UNKNOWN_SENDER "To: Kim <kim@northgate.org>\n", "Hello", "!recipients-hidden"},
    {UNKNOWN_SENDER, "Hello", "!recipients-hidden !image-borrowed !offers-reward"},
    {UNKNOWN_SENDER, "<img src='https://i.IMGUR.com/a.png'>", "image-borrowed"},
    {UNKNOWN_SENDER, "<img src='https://notimgur.com/imgur.com'>", "!image-borrowed"},
    {UNKNOWN_SENDER, "You have been selected for a gift.", "offers-reward"},
    {UNKNOWN_SENDER, "The staking of USDT has begun.", "cryptocurrency !extortion"},
    {UNKNOWN_SENDER, "The crypto driver returns a token.", "!cryptocurrency"},
    {UNKNOWN_SENDER, "I recorded you. Send 0.1 bitcoin.", "extortion"},
    {UNKNOWN_SENDER, "Please test your webcam before the call.", "!extortion"},
    {UNKNOWN_SENDER, "Hello", "subject-empty !false-reply !link-only"},
    {UNKNOWN_SENDER "Subject: RE: Order\n", "Hello", "false-reply !subject-empty"},
    {UNKNOWN_SENDER "Subject: Re: Order\nIn-Reply-To: <1@northgate.org>\n", "Hello",
     "!false-reply"},
    {UNKNOWN_SENDER "Subject: Re: Order\n", "Yes.<br>Kim wrote: ready?", "!false-reply"},
    {UNKNOWN_SENDER, "<a href='https://renew-now.net/'>Open</a>", "link-only"},
    {UNKNOWN_SENDER "Subject: Your poIicy\n", "Hello", "header-disguised"},
    {UNKNOWN_SENDER "Subject: Get 1OO points\n", "Hello", "header-disguised"},
    {UNKNOWN_SENDER "Subject: CheckIn at the 3OOM lab\n", "Hello", "!header-disguised"},
    {PAYPAL "Reply-To: kim@x7.tolaren.quest\n", LINK("https://www.paypal.com/x"),
     "reply-elsewhere !sender-consistent"},
    {PAYPAL "Reply-To: kim@tolaren.com\n", LINK("https://www.paypal.com/x"), "sender-consistent"},
    {UNKNOWN_SENDER,
     LINK("https://renew-now.net/a") LINK("https://renew-now.net/b")
         LINK("https://renew-now.net/c"),
     "links-varied"},
    {UNKNOWN_SENDER,
     LINK("https://renew-now.net/") LINK("https://paypal.com/a") LINK("https://paypal.com/b")
         LINK("https://paypal.com/c") LINK("https://paypal.com/d"),
     "!links-varied"},
    {"From: Finance <ar@fgl.example>\n", "Our invoice 17 is below.",
     "!name-is-role !name-unrelated"},
    {"From: Finance <ar@fgl.example>\n", "Our invoice 17: " LINK("https://renew-now.net/"),
     "name-is-role name-unrelated"},
    {"From: Kim Lee <kl@freepost.com>\n", "My invoice is for $90. Regards, Kim Lee",
     "!sender-freemail"},
    {"From: Kim Lee <kl@freepost.com>\n", "My invoice is for $90.", "sender-freemail"},
    {UNKNOWN_SENDER "Auto-Submitted: auto-replied\n", "I am away. Ring the office if it is urgent.",
     "automatic"},
    {UNKNOWN_SENDER "Auto-Submitted: no\n", "I am away.", "!automatic"},
    {UNKNOWN_SENDER "Auto-Submitted: auto-replied\n", LINK("https://renew-now.net/"), "!automatic"},
    {UNKNOWN_SENDER "Auto-Submitted: auto-replied\n", "Verify your password by reply.",
     "!automatic"},
    {PAYPAL,
     "Address: a $990 laptop. If you did not authorize it, call +1 808 555 0142." LINK(
         "https://www.paypal.com/x"),
     "relayed-text callback-scam !sender-consistent"},
    {PAYPAL,
     "You paid $990. To cancel, call the seller on 808 555 0142." LINK("https://www.paypal.com/x"),
     "!relayed-text !callback-scam sender-consistent"},
    {PAYPAL, "Paid $990 to Norton. To cancel, call 808 555 0142." LINK("https://www.paypal.com/x"),
     "!callback-scam sender-consistent"},
    {"From: PayPal <noreply@microsoft.com>\n",
     LINK("https://microsoft.com/") LINK("https://renew-now.net/"), "relayed-text !links-home"},
    {"From: PayPal <noreply@microsoft.com>\n", LINK("https://microsoft.com/"),
     "!relayed-text links-home"},
    {"From: Quernmore Tiles <a@quernmore-tiles.com>\n", LINK("https://quernmore-tiles.com/"),
     "!name-in-local-part"},
    {"From: Prize Club <prizeclub@renew-now.net>\n", LINK("https://renew-now.net/"),
     "name-in-local-part"},
    {"From: Ann Vale <ann.vale@renew-now.net>\n", LINK("https://renew-now.net/"),
     "!name-in-local-part"},
    {"From: Li Wu <liwu87@freepost.com>\n", "Hello", "!name-unrelated"},
    {"From: a@tolaren.gov.uk\n", "Hello", "sender-established"},
    {"From: a@tolaren.go.it\n", "Hello", "!sender-established"},
    {PAYPAL,
     "You paid $990. If you did not authorize it, call 808 555 0142." LINK(
         "https://www.paypal.com/x"),
     "!callback-scam sender-consistent"},
    {"From: PayPal <a@paypal-notices.example>\n",
     LINK("https://www.paypal.com/x") LINK("https://harbour-lights.org/"), "sender-lookalike"},
    {"From: a@gov.tolaren.uk\n", "Hello", "!sender-established"},
    {"From: PayPal <a@paypal-notices.example>\n", LINK("https://www.paypal.com/x"),
     "!sender-lookalike"},
    {"From: PayPal <a@paypal-notices.example>\n",
     LINK("https://www.paypal.com/x") LINK("https://renew-now.net/"), "sender-lookalike"},
    {"From: a@tolaren.example\n", "Hello", "sender-unlisted !sender-rare-suffix"},
    {"From: Tolaren Metals <bills@invoicer.example>\nReply-To: ap@tolaren-metals.example\n",
     "Hello", "!name-unrelated"},
    {"From: Tolaren Metals <bills@invoicer.example>\n", "Hello", "name-unrelated"},
    {"From: Tolaren <a@tolaren.app>\n", "See Tolaren at https://tolaren.app/a",
     "!sender-rare-suffix !link-rare-suffix links-home name-fits domain-in-text"},
    {"From: a@freepost.com\n", "Hello", "!sender-unlisted !sender-established"},
    {UNKNOWN_SENDER, LINK("https://quernmore-tiles.com/"),
     "sender-unlisted link-unlisted !link-leaves-sender"},
    {PAYPAL, LINK("https://paypal.com/") LINK("https://renew-now.net/"),
     "link-leaves-sender !sender-established"},
    {"From: Kettle Works Support <a@renew-now.net>\n", "Hello",
     "name-is-site name-unrelated name-is-role"},
    {"From: Kettle Works Support <a@kettleworks.com>\n", "Hello",
     "!name-is-site !name-unrelated !name-is-role"},
    {"From: Ann Vale <av@renew-now.net>\n", "Hello", "!name-unrelated !name-decorated"},
    {"From: Zoë Hartmann <zhart7@renew-now.net>\n", "Hello", "!name-unrelated"},
    {"From: IT Helpdesk <a@freepost.com>\n", "Hello", "name-is-role"},
    {"From: 邮箱管理员 <a@renew-now.net>\n", "Hello", "name-is-role !name-unrelated"},
    {"From: \"**Prize_Desk**\" <a@renew-now.net>\n", "Hello", "name-decorated"},
    {"From: paypal-service@renew-now.net\n", "Hello", "brand-in-address"},
    {"From: PayPal <a_at_mail_paypal_com_x1@privaterelay.appleid.com>\n", "Hello",
     "!brand-in-address !brand-in-name"},
    {"From: PayPal <paypal_at_renew_net_x1@privaterelay.appleid.com>\n", "Hello", "brand-in-name"},
    {"From: 【三井住友カード】 <a@renew-now.net>\n", "Hello", "brand-in-name"},
    {"From: 三井住友カード <a@contact.vpass.ne.jp>\n", "Hello", "!brand-in-name"},
    {UNKNOWN_SENDER "Subject: 您的顺丰快件\n", "Hello", "brand-in-subject"},
    {UNKNOWN_SENDER "Subject: アップルパイの会\n", "Hello", "!brand-in-subject"},
    {UNKNOWN_SENDER "Subject: =?utf-8?q?Notice=FF=C2=81?=\n", "Hello", "header-corrupt"},
    {UNKNOWN_SENDER "Subject: Notice 8/20/2026 7:29:54\n", "Hello", "subject-generated"},
    {UNKNOWN_SENDER "Subject: Notice xK7qPz2Rw\n", "Hello", "subject-generated"},
    {UNKNOWN_SENDER "Subject: PowerPoint for McDonald at 7:30, INV20394\n", "Hello",
     "!subject-generated !header-corrupt"},
    {UNKNOWN_SENDER "Subject: Grüße\n", "Hello", "header-unencoded !header-corrupt"},
    {UNKNOWN_SENDER "Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\n", "Grüße", "!header-unencoded"},
    {"From: 三 井 住 友 <a@renew-now.net>\n", "Hello", "brand-in-name"},
    {"From: a@quernmore.onmicrosoft.com\n", "Hello", "!sender-lookalike sender-throwaway"},
    {"From: a@paypal-desk.onmicrosoft.com\n", "Hello", "sender-lookalike"},
    {"From: IKEA <a@news.ikea.at>\n", "Hello", "!sender-lookalike !brand-in-name"},
    {"From: IKEA <a@news.ikea.si>\n", "Hello", "sender-lookalike brand-in-name"},
    {UNKNOWN_SENDER,
     "<a href='https://mailer.test/ls/click?upn=0123456789abcdefghijkl'>quernmore-tiles.com</a>",
     "!link-mismatch link-unlisted !links-tracked"},
    {UNKNOWN_SENDER,
     "<a href='https://mailer.test/ls/click?upn=0123456789abcdefghijkl'>paypal.com</a>",
     "link-mismatch"},
    {"From: northgate.org-it@renew-now.net\n" TO_KIM, "Hello", "recipient-in-name"},
    {"From: list-kim=northgate.org@renew-now.net\n" TO_KIM, "Hello", "!recipient-in-name"},
    {"From: Northgate HR <a@harbour-lights.org>\n" TO_KIM, LINK("https://harbour-lights.org/"),
     "!recipient-in-name !name-is-role"},
    {"From: Northgate HR <a@harbour-lights.org>\n" TO_KIM,
     LINK("https://harbour-lights.org/") LINK("https://renew-now.net/"),
     "recipient-in-name name-is-role"},
    {"From: kim <a@renew-now.net>\n" TO_KIM, "Hello", "recipient-in-name"},
    {"From: kim@mail.northgate.org\n" TO_KIM, "Hello", "recipient-is-sender"},
    {"From: \"northgate.org\" <a@renew-now.net>\n" TO_KIM, "Hello", "recipient-in-name"},
    {"From: Northgate Mail <a@renew-now.net>\n" TO_KIM, "Hello", "recipient-in-name"},
    {"From: Northgate Mail <it@northgate.org>\n" TO_KIM, "Northgate Helpdesk",
     "!recipient-in-name !recipient-domain-in-text"},
    {"From: Freepost fans <a@renew-now.net>\nTo: kim@freepost.com\n", "Hello",
     "!recipient-in-name"},
    {UNKNOWN_SENDER TO_KIM "Subject: For kim@mail.northgate.org\n", "Dear kim@mail.northgate.org,",
     "recipient-in-subject recipient-in-greeting !recipient-domain-in-text"},
    {UNKNOWN_SENDER TO_KIM, "Kim &lt;kim@mail.northgate.org&gt; wrote: see https://northgate.org/a",
     "!recipient-in-greeting !recipient-domain-in-text"},
    {UNKNOWN_SENDER TO_KIM, "Regards, the Northgate Helpdesk", "recipient-domain-in-text"},
    {UNKNOWN_SENDER TO_KIM, "(c) northgate.org", "recipient-domain-in-text"},
    {UNKNOWN_SENDER TO_KIM, LINK("https://renew-now.net/?u=kim%40mail.northgate.org"),
     "recipient-in-link"},
    {UNKNOWN_SENDER TO_KIM, LINK("https://renew-now.net/unsubscribe?u=kim@mail.northgate.org"),
     "recipient-in-link"},
    {UNKNOWN_SENDER, LINK("https://renew-now.net/a/a2ltQG5vcnRoZ2F0ZS5vcmc="), "recipient-in-link"},
    {UNKNOWN_SENDER, LINK("https://u1.ct.sendgrid.net/ls/click?upn=1#kim@northgate.org"),
     "recipient-in-link"},
    {UNKNOWN_SENDER TO_KIM,
     "<a href='https://renew-now.net/?u=kim@mail.northgate.org'>Unsubscribe</a>",
     "!recipient-in-link"},
    {UNKNOWN_SENDER TO_KIM, LINK("https://harbour-lights.org/?u=kim@mail.northgate.org"),
     "!recipient-in-link"},
    {UNKNOWN_SENDER "To: @, a@, @b, a@.., @@@\n", LINK("https://renew-now.net/#@"),
     "!recipient-in-link"},
};

#define SCAM_TEXT                                                                                  \
    "$329 was debited for antivirus. If you did not make this purchase, call 808 555 0142."
#define PAYPAL_LINK LINK("https://www.paypal.com/x")

static const SignalCase intent_cases[] = {
    {PAYPAL "Reply-To: kim@freepost.com\n",
     "Update your card or your account is suspended." PAYPAL_LINK,
     "relayed-text !service-abuse sender-known"},
    {PAYPAL, "Kim sent you $40. If this was not you, call 808 555 0142 immediately." PAYPAL_LINK,
     "!callback-scam"},
    {PAYPAL "Reply-To: kim@freepost.com\n",
     "Bill: $90. If this was not you, call 808 555 0142." PAYPAL_LINK,
     "relayed-text callback-scam"},
    {PAYPAL, "We sent you a code. Your account is locked, so verify your identity." PAYPAL_LINK,
     "!relayed-text sender-known"},
    {"From: Kim <no-reply@paypal.com>\n", "Kim shared a voicemail. Log in with your work email.",
     "service-abuse"},
    {UNKNOWN_SENDER, SCAM_TEXT, "callback callback-scam"},
    {UNKNOWN_SENDER, SCAM_TEXT LINK("https://quernmore-tiles.com/"), "callback callback-scam"},
    {"From: HSBC <alerts@hsbc.com>\n", SCAM_TEXT LINK("https://www.hsbc.com/x"),
     "!callback !callback-scam sender-consistent"},
    {PAYPAL, "Kim sent you an invoice. " SCAM_TEXT PAYPAL_LINK,
     "relayed-text callback-scam !sender-known !sender-consistent !links-home"},
    {PAYPAL "Reply-To: kim@freepost.com\n",
     "Kim sent you an invoice for $90, now overdue." PAYPAL_LINK,
     "relayed-text !service-abuse sender-known"},
    {PAYPAL, "Kim shared a payment advice. Open it with your email password." PAYPAL_LINK,
     "service-abuse !sender-known"},
    {UNKNOWN_SENDER, "<p>Dear get $900 at https://renew-now.net/,<p>Thanks for signing up.",
     "service-abuse"},
    {UNKNOWN_SENDER, "<p>Dear Kim,<p>Thanks for signing up at https://renew-now.net/",
     "!relayed-text"},
    {UNKNOWN_SENDER "Subject: Fwd: Receipt\n",
     "Norton renewed, $90 was charged. For a refund call 808 555 0142.", "!callback-scam"},
    {UNKNOWN_SENDER, "Pay invoice 17 to our new bank account.", "bank-change asks-payment"},
    {UNKNOWN_SENDER,
     "Use code BQ4T7HXMZ " LINK("https://login.microsoftonline.com/common/oauth2/deviceauth"),
     "device-code"},
    {UNKNOWN_SENDER, "Use code BQ4T-7HXM at github.com/login/device", "device-code"},
    {UNKNOWN_SENDER, "Use code BQ4T7HXMZ " LINK("https://www.microsoft.com/devices"),
     "!device-code"},
    {UNKNOWN_SENDER, "Enter the printer's code " LINK("https://microsoft.com/devicelogin"),
     "!device-code"},
    {UNKNOWN_SENDER "Reply-To: kim@freepost.com\nSubject: New enquiry\n",
     "<p>Name: Kim<p>Email: kim@freepost.com<p>Comments: Open on Sunday?",
     "!reply-elsewhere !contact-freemail"},
    {UNKNOWN_SENDER "Reply-To: kim@freepost.com\nSubject: Your funds\n",
     "<p>Name: Kim<p>Email: kim@freepost.com", "reply-elsewhere contact-freemail"},
};

#define ATTACHED(type, name, content)                                                              \
    "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee the file.\n--b\nContent-Type: " type  \
    "\nContent-Disposition: attachment; filename=" name "\n\n" content "\n--b--\n"
#define PASSWORD_FORM(url) "<form action='" url "'><input type=password></form>"
#define ARMOUR(content)                                                                            \
    "Content-Type: text/plain\n\n-----BEGIN PGP MESSAGE-----\n\n"                                  \
    "hQEMA5kT3vXq9LbZAQf/Yc2NwRr8uJd1KpS0oGmVt4HxEaB7iUzCyF6lWn+eDjOs\n" content                   \
    "=x7Qa\n-----END PGP MESSAGE-----\n"

/* Each `html` is nullptr, and `headers` is the whole message. */
static const SignalCase mime_cases[] = {
    {UNKNOWN_SENDER ATTACHED("text/html", "a.html", PASSWORD_FORM("https://res.cisco.com/open")),
     nullptr, "!attached-password !attached-page"},
    {UNKNOWN_SENDER ATTACHED("text/html", "a.html",
                             PASSWORD_FORM("https://res.cisco.com/open")
                                 PASSWORD_FORM("https://renew-now.net/")),
     nullptr, "attached-password"},
    {UNKNOWN_SENDER ATTACHED("text/html", "a.html",
                             PASSWORD_FORM("https://res.cisco.com.renew-now.net/")),
     nullptr, "attached-password attachment-only"},
    {UNKNOWN_SENDER ARMOUR(""), nullptr, "encrypted"},
    {UNKNOWN_SENDER ARMOUR("Verify your mailbox\n"), nullptr, "!encrypted asks-credentials"},
    {UNKNOWN_SENDER ARMOUR("Verify/your/mailbox/today/or/else/it/will/be/closed/soon\n"), nullptr,
     "!encrypted asks-credentials"},
    {UNKNOWN_SENDER "Content-Type: multipart/encrypted; boundary=b\n\n--b\nContent-Type: "
                    "application/pgp-encrypted\n\nVersion: 1\n--b--\n",
     nullptr, "encrypted"},
    {UNKNOWN_SENDER "Content-Type: multipart/encrypted; boundary=b\n\n--b\n\nWrite back.\n--b--\n",
     nullptr, "!encrypted"},
};

static const SignalCase local_config_cases[] = {
    {"From: scanner@northgate.org\n" ATTACHED("application/pdf", "scan.pdf", "x"), nullptr,
     "sender-known"},
    {"From: scanner@northgate.org\nSubject: Pay this invoice urgently\n" ATTACHED("application/pdf",
                                                                                  "scan.pdf", "x"),
     nullptr, "!sender-known"},
    {UNKNOWN_SENDER, "Your Acme Q account is locked", "brand-in-text"},
    {RESULTS "dmarc=pass header.from=paypal.com\n" PAYPAL, "Hello", "auth-pass !auth-fail"},
    {RESULTS "dmarc=pass header.from=paypal.com\nFrom: Kim Lee <kim@paypal.com>\n", "Hello",
     "sender-known !auth-pass !auth-established"},
    {RESULTS "dmarc=pass header.from=paypal.com\n" PAYPAL, "Kim sent you a note." PAYPAL_LINK,
     "relayed-text sender-known !auth-pass"},
    {RESULTS "dkim=pass header.d=renew-now.net\n" PAYPAL, "Hello", "!auth-pass"},
    {RESULTS "dmarc=fail\n" RESULTS "dmarc=pass\n" PAYPAL, "Hello",
     "auth-fail auth-forged !auth-pass !sender-known"},
    {RESULTS "spf=fail\n" RESULTS "dkim=pass header.d=paypal.com\n" PAYPAL, "Hello", "!auth-pass"},
    {RESULTS "spf=none (dmarc=pass) smtp.mailfrom=\"; dmarc=pass\"\n" PAYPAL, "Hello",
     "!auth-pass"},
    {"Authentication-Results: other.org; dmarc=pass\n" PAYPAL, "Hello", "!auth-pass"},
    {"Authentication-Results: \"mx.northgate.org\"; dmarc=pass\n" PAYPAL, "Hello", "!auth-pass"},
    {RESULTS "spf=fail smtp.mailfrom=b@forwarder.org\n" PAYPAL, "Hello", "!auth-fail"},
    {RESULTS "spf=fail smtp.mailfrom=b@paypal.com\n" PAYPAL, "Hello", "auth-fail"},
    {"From: a@northgate.org\n", LINK("https://wiki.northgate.org/"), "sender-consistent"},
    {"From: a@northgate.org\n", "Hello", "!sender-known"},
    {"From: a@n0rthgate.org\n", "Hello", "own-lookalike"},
    {UNKNOWN_SENDER, LINK("https://northgate.org.renew-now.net/"), "own-lookalike"},
    {UNKNOWN_SENDER, LINK("https://northgate-events.com/"), "own-borrowed !own-lookalike"},
    {UNKNOWN_SENDER, LINK("https://wiki.northgate.org/"), "!own-borrowed !own-lookalike"},
    {"From: \"Okafor, Mira\" <x@freepost.com>\n", "Hello", "protected-name"},
    {"From: Mira Okafor <mira@freepost.com>\n", "Hello", "!protected-name"},
    {"From: Mira Okafor <mira@northgate.org>\n", "Hello", "!protected-name"},
    {"From: \"Mira Okafor (Jira)\" <jira@northgate.atlassian.net>\n",
     LINK("https://northgate.atlassian.net/browse/A-1"), "!protected-name !own-borrowed"},
    {"From: Mira Okafor <jira@northgate.atlassian.net>\n", LINK("https://other.atlassian.net/"),
     "protected-name"},
    {"From: Mira Okafor <jira@northgate.atlassian.net>\nReply-To: a@other.atlassian.net\n", "Hello",
     "protected-name"},
    {RESULTS "dmarc=fail\nFrom: Mira Okafor <jira@northgate.atlassian.net>\n", "Hello",
     "protected-name"},
    {"From: Mira Okafor <jira@northgate-it.atlassian.net>\n", "Hello",
     "protected-name own-borrowed"},
    {"From: Mira Okafor <mira@northgate.onmicrosoft.com>\n", "Hello", "protected-name"},
    {"From: Northgate Mail <a@renew-now.net>\nTo: undisclosed-recipients:;\n", "Hello",
     "recipient-in-name"},
    {"From: Northgate Mail <a@northgate.org>\n", "Hello", "!recipient-in-name"},
    {"From: a@partner-mills.com\n", "Hello", "sender-known"},
    {"From: Fernbank <a@quernmore-tiles.com>\n", "Hello", "brand-in-name"},
    {UNKNOWN_SENDER, LINK("https://allowed-tool.net/"), "!links-away"},
};

static int read_lists(void **state)
{
    message_init();
    g_autofree char *default_directory = get_source_path("models/lists");
    g_autofree char *fixture_directory = get_source_path("tests/fixtures/lists");
    *state = lists_read((const char *[]){default_directory, fixture_directory, nullptr}, nullptr);
    return *state == nullptr;
}

static int free_lists(void **state)
{
    lists_free(*state);
    return 0;
}

static void check_cases(const Lists *lists, const LocalConfig *local_config,
                        const SignalCase *cases, size_t count)
{
    const Ensemble ensemble = {.lists = &lists->table};
    g_autoptr(Extractor) extractor = extractor_new(&ensemble, local_config);
    g_autoptr(Graph) graph = graph_new();
    guint failure_count = 0;
    for (const SignalCase *test_case = cases; test_case < cases + count; test_case++) {
        g_autofree char *mail = g_strconcat(
            test_case->headers, test_case->html ? "Content-Type: text/html; charset=utf-8\n\n" : "",
            test_case->html, nullptr);
        g_autoptr(Message) message =
            message_read((const guint8 *)mail, strlen(mail), MESSAGE_SCOPE_ALL, nullptr);
        g_autoptr(MessageFeatures) features =
            extract_features(extractor, message, EXTRACT_WHOLE_ONLY);
        LookupResult lookup = identity_look_up(&features->identity);
        g_autoptr(Inference) inference = inference_run(&ensemble, graph, &features->whole, &lookup);
        g_auto(GStrv) names = g_strsplit(test_case->expected_signals, " ", -1);
        for (char **name = names; *name; name++) {
            Signal signal = signal_find(*name + (**name == '!'));
            assert_int_not_equal(signal, SIGNAL_COUNT);
            if ((inference->signals.values[signal] > 0) == (**name == '!')) {
                print_error("expected %s of:\n%s\n\n", *name, mail);
                failure_count++;
            }
        }
    }
    assert_int_equal(failure_count, 0);
}

static void test_messages_set_expected_signals(void **state)
{
    check_cases(*state, nullptr, default_cases, G_N_ELEMENTS(default_cases));
}

static void test_wording_sets_intent_signals(void **state)
{
    check_cases(*state, nullptr, intent_cases, G_N_ELEMENTS(intent_cases));
}

static void test_envelopes_and_encryption_are_recognised(void **state)
{
    check_cases(*state, nullptr, mime_cases, G_N_ELEMENTS(mime_cases));
}

static void test_local_config_sets_expected_signals(void **state)
{
    g_autoptr(LocalConfig) local_config = local_config_new(
        &(LocalConfigSettings){
            .own_domains = (const char *[]){"northgate.org", nullptr},
            .protected_names = (const char *[]){"Mira Okafor <mira@freepost.com>", nullptr},
            .trusted_auth_ids = (const char *[]){"mx.northgate.org", nullptr},
            .known_domains = (const char *[]){"partner-mills.com", nullptr},
            .brands = (const char *[]){"Fernbank: fernbank.com", "Acme Q: acmeq.com", nullptr},
            .allowed_links = (const char *[]){"allowed-tool.net", nullptr}},
        nullptr);
    assert_non_null(local_config);
    check_cases(*state, local_config, local_config_cases, G_N_ELEMENTS(local_config_cases));
}

static void test_identity_signals(void **state)
{
    check_cases(*state, nullptr, identity_cases, G_N_ELEMENTS(identity_cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_identity_signals),
        cmocka_unit_test(test_messages_set_expected_signals),
        cmocka_unit_test(test_wording_sets_intent_signals),
        cmocka_unit_test(test_envelopes_and_encryption_are_recognised),
        cmocka_unit_test(test_local_config_sets_expected_signals),
    };
    return cmocka_run_group_tests(tests, read_lists, free_lists);
}
