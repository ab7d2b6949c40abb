/* The table of platforms. It is compiled in, so that it applies to every model. */
#include "features/reputation/platform.h"

#include "features/util/bytes.h"

// clang-format off
static const char general_domains[] =
    /* Accounts, wallets, calendars and cloud consoles. */
    "amazonaws.com apple.com appsheet.com azure.com facebook.com facebookmail.com google.com "
    "icloud.com linkedin.com microsoft.com microsoftonline.com office.com powerbi.com "
    "sharepointonline.com "
    "paypal.ca paypal.co.uk paypal.com paypal.com.au paypal.com.br paypal.de paypal.es paypal.fr "
    "paypal.it paypal.nl "
    /* Documents and signatures. */
    "adobe.com adobesign.com airtable.com box.com canva.com docsend.com docusign.com docusign.net "
    "dropbox.com dropboxmail.com echosign.com figma.com hellosign.com notion.so pandadoc.com "
    "pandadoc.net signnow.com smartsheet.com wetransfer.com zohosign.com "
    /* Meetings, events and forms. */
    "acuityscheduling.com calendly.com eventbrite.com evite.com gotowebinar.com jotform.com "
    "ringcentral.com surveymonkey.com surveymonkeyuser.com typeform.com webex.com zoom.com zoom.us "
    /* Projects, tickets and sites. */
    "asana.com atlassian.com atlassian.net clickup.com freshdesk.com github.com gitlab.com "
    "monday.com salesforce.com slack.com squarespace.com trello.com wix.com wixemails.com "
    "zendesk.com";
static const char invoicing_domains[] =
    "bill.com freshbooks.com honeybook.com intuit.com invoice2go.com invoicesimple.com "
    "netsuite.com payoneer.com shopify.com shopifyemail.com squareup.com stripe.com sumup.com "
    "waveapps.com xero.com zoho.com zohobooks.com zohoinvoice.com";
// clang-format on

Platform platform_find(const char *registrable_domain)
{
    Bytes domain = bytes_from_string(registrable_domain);
    return bytes_is_in_list(domain, general_domains)     ? PLATFORM_GENERAL
           : bytes_is_in_list(domain, invoicing_domains) ? PLATFORM_INVOICING
                                                         : PLATFORM_NONE;
}
