/*
 * The phrases of each term. A list has English, German, French, Spanish, Portuguese, Dutch,
 * Italian, Japanese and Chinese, in that order, and omits a spelling that it already has.
 */
#include "features/intent/term_phrases.h"

// clang-format off
const char *const term_phrases[TERM_COUNT] = {
    [TERM_ACCOUNT] =
        "account|accounts|password*|mailbox*|mail box|webmail|email address|e-mail address|"
        "identity|credentials|payment method|payment details|payment information|"
        "billing information|billing details|card details|your information|your details|"
        "your access|your card|wallet|"
        "konto|kontos|benutzerkonto|kundenkonto|passwort*|kennwort*|postfach*|identität|zugang*|"
        "ihre daten|zahlungsdaten|zahlungsmethode|"
        "compte|mot de passe|boîte mail|boîte aux lettres|messagerie|identité|identifiants|"
        "vos informations|vos coordonnées|moyen de paiement|"
        "cuenta|contraseña|buzón|identidad|credenciales|sus datos|tus datos|método de pago|"
        "conta|senha|palavra-passe|caixa de correio|identidade|credenciais|seus dados|cadastro|"
        "wachtwoord|identiteit|uw gegevens|je gegevens|postvak|betaalpas|"
        "casella|credenziali|tuoi dati|suoi dati|utenza|conto|"
        "アカウント|パスワード|本人|会員情報|登録情報|支払い方法|支払方法|支払い情報|カード|帐户|"
        "账户|账号|帐号|帳戶|帳號|邮箱|郵箱|密码|密碼|身份",
    [TERM_VERIFY] =
        "verif*|confirm|valida*|revalidat*|re-validat*|reactiv*|re-activ*|update|upgrade|"
        "authenticate|unlock|restore|keep current|keep same|keep the same|keep my|retain|"
        "bestätigen|bestätige|aktualisier*|reaktivier*|entsperr*|legitimier*|überprüfen|abgleich*|"
        "confirmez|confirmer|valider|validez|mettre à jour|mettez à jour|débloque*|"
        "confirme|confirma|confirmar|actualice|actualiza|actualizar|valide|desbloque*|"
        "atualize|atualizar|reativ*|regulariz*|recadastr*|"
        "bevestig|bevestigen|bijwerken|heractive*|deblokke*|"
        "conferma|confermare|aggiorna|aggiornare|riattiv*|sblocca*|convalida*|"
        "確認|更新|認証|验证|驗證|升级|升級|激活|核实|备案|确认",
    [TERM_SIGN_IN] =
        "sign in to|sign in with|sign in here|log in to|log in with|log in here|login to|"
        "login with|login here|log into|sign into|enter your password|"
        "melden sie sich|loggen sie sich|jetzt anmelden|"
        "connectez-vous|identifiez-vous|"
        "inicie sesión|inicia sesión|"
        "faça login|inicie sessão|acesse sua conta|"
        "log in op|meld u aan|meld je aan|"
        "accedi al|accedi con|effettua l'accesso|"
        "ログインして|ログインの上|ログインし|请登录|點擊登錄|点击登录|立即登录",
    [TERM_MAIL_CREDENTIALS] =
        "with your work email|with your work e-mail|with your work account|"
        "with your business email|with your company email|with your corporate email|"
        "with your office|with your microsoft 365|with your outlook|with your email password|"
        "with your email and password|with your email credentials|with your email provider|"
        "work email and password|"
        "email address and password|using your work email|using your office|"
        "using your email credentials|email password|e-mail password|email credentials|"
        "email login|mailbox password|work credentials|office 365 credentials|"
        "office365 credentials|microsoft credentials|365 password|receiving email|"
        "verify your email to view|verify your identity to view|authenticate to view|"
        "e-mail-passwort|e-mail-kennwort|e-mail-zugangsdaten|ihrer geschäftlichen e-mail|"
        "ihrer dienstlichen e-mail|ihrem firmenkonto|"
        "mot de passe de messagerie|identifiants de messagerie|avec votre adresse professionnelle|"
        "avec votre e-mail professionnel|avec votre messagerie|"
        "contraseña de correo|contraseña de su correo|credenciales de correo|"
        "con su correo corporativo|con su correo de trabajo|"
        "senha do e-mail|senha do seu e-mail|com seu e-mail corporativo|"
        "com o seu e-mail corporativo|"
        "e-mailwachtwoord|met uw zakelijke e-mail*|met uw werkmail|"
        "password della posta|credenziali di posta|con la tua email aziendale|"
        "con la sua email aziendale|"
        "メールのパスワード|メールパスワード|邮箱密码|郵箱密碼",
    [TERM_CLOSURE] =
        "suspend*|suspension|deactivat*|de-activat*|disabled|terminat*|blocked|locked|restricted|"
        "be closed|be deleted|be removed|be limited|been limited|closure|shut down|shutdown|"
        "expire|expires|expired|expiring|on hold|lose access|"
        "gesperrt|sperrung|deaktivier*|gelöscht|eingeschränkt|läuft ab|abgelaufen|"
        "bloqué*|désactiv*|supprimé*|restreint*|clôturé*|expira*|"
        "eliminada|cancelada|restringid*|caduca*|"
        "suspens*|desativ*|excluída|encerrad*|"
        "geblokkeerd|opgeschort|gedeactiveerd|verwijderd|verloopt|beperkt|"
        "sospes*|sospensione|bloccat*|disattiv*|scadut*|limitat*|"
        "停止|制限|凍結|ロック|無効|失効|停用|冻结|关闭|關閉|注销|过期|過期|到期|暂停|锁定",
    [TERM_URGENCY] =
        "within 12|within 24|within 48|within 72|within the hour|next 24|next 48|24 hrs|24hrs|"
        "48 hrs|48hrs|immediately|immediate action|right away|urgent*|at once|without delay|"
        "as soon as possible|asap|final notice|final warning|last warning|action required|"
        "sofort|umgehend|dringend*|unverzüglich|innerhalb von 24|innerhalb von 48|letzte mahnung|"
        "heute noch|noch heute|"
        "immédiat*|sous 24|sous 48|dans les 24|dans les 48|sans délai|au plus vite|dernier rappel|"
        "inmediat*|plazo de 24|plazo de 48|próximas 24|próximas 48|cuanto antes|hoy mismo|"
        "último aviso|"
        "imediat*|em até 24|em até 48|prazo de 24|prazo de 48|ainda hoje|"
        "onmiddellijk|binnen 24|binnen 48|met spoed|vandaag nog|laatste herinnering|"
        "entro 24|entro 48|al più presto|entro oggi|ultimo avviso|"
        "至急|緊急|直ちに|24時間以内|48時間以内|立即|尽快|盡快|紧急|24小时内|48小时内",
    [TERM_SECRECY] =
        "are you available|are you at your desk|are you in the office|are you free|are you around|"
        "do you have a moment|do you have a minute|got a moment|got a minute|quick favo*|"
        "need a favo*|do me a favo*|quick task|between us|between you and me|discreet*|"
        "keep this confidential|keep it confidential|keep this quiet|keep this to yourself|"
        "keep it secret|top secret|utmost confidential*|tell no one|do not discuss|don't discuss|"
        "can't talk|cannot talk|can't take calls|cannot take calls|your cell number|"
        "your cell phone number|your mobile number|your whatsapp|"
        "sind sie verfügbar|sind sie gerade|sind sie im büro|bist du gerade|bist du im büro|"
        "haben sie kurz|hast du kurz|unter uns|diskret*|vertraulich behandel*|mit niemandem|"
        "ihre handynummer|deine handynummer|"
        "êtes-vous disponible|es-tu disponible|êtes-vous au bureau|entre nous|"
        "rester confidentiel*|discrétion|n'en parlez|n'en parle|"
        "está disponible ahora|estás disponible|tienes un momento|tiene un momento|entre nosotros|"
        "discreción|no lo comente*|"
        "você está disponível|tem um minuto|tem um momento|entre nós|discrição|não comente|"
        "ben je beschikbaar|bent u beschikbaar|ben je op kantoor|heb je even|tussen ons|onder ons|"
        "discretie|"
        "sei disponibile|sei in ufficio|hai un momento|hai un minuto|tra noi|discrezione|"
        "non parlarne|"
        "内密|他言|お手すき|请保密|在办公室吗|有空吗",
    [TERM_CODE] =
        "enter|type|eingeben|geben sie|saisissez|entrez|introduzca|ingrese|digite|insira|voer|"
        "inserisci|code|codes|passcode|gerätecode|zugangscode|anmeldecode|bestätigungscode|"
        "besprechungscode|código|codice|toegangscode|apparaatcode|vergadercode|コード|代码|代碼|"
        "验证码",
    [TERM_DEVICE_PAGE] =
        "devicelogin|deviceauth|microsoft.com/device|microsoft.com/link|google.com/device|"
        "github.com/login/device",
    [TERM_PAY] =
        "pay|wire|remit|transfer|settle|send the funds|send funds|send the payment|send payment*|"
        "make payment*|make a payment|make the payment|arrange payment|process the payment|"
        "process a payment|process payment|release the payment|payments|"
        "überweis*|zahlen sie|begleich*|bezahlen|zahlungen|"
        "payer|payez|régler|réglez|virement*|virer|règlements|paiements|"
        "pague|pagar|realice el pago|realizar el pago|efectúe el pago|transfer*|transfiera|abone|"
        "abonar|pagos|"
        "efetue o pagamento|transfira|deposit*|pagamentos|"
        "betaal|betalen|overmaken|over te maken|overboek*|voldoen|betalingen|"
        "pagare|paga|bonific*|saldare|versare|pagamenti|"
        "振込|振り込|送金|支払|付款|汇款|匯款|转账|轉帳|打款|支付",
    [TERM_INVOICE] =
        "invoice*|payment*|remittance*|balance|amount|outstanding|overdue|receivable*|instalment|"
        "installment|funds|fee|fees|"
        "rechnung*|zahlung*|betrag|beträge|forderung*|"
        "factur*|paiement*|montant|solde|règlement*|"
        "pago|importe|saldo|monto|"
        "fatura*|pagament*|boleto*|valor|"
        "factuur*|betaling*|bedrag|openstaand*|"
        "fattur*|importo|"
        "請求|代金|料金|发票|發票|货款|貨款|款项|账单",
    [TERM_INVOICE_DOCUMENT] =
        "invoice*|overdue|past due|statement of account|outstanding balance|"
        "rechnung*|mahnung*|zahlungserinnerung*|factur*|fatura*|factuur*|aanmaning*|fattur*|"
        "請求書|发票|發票",
    [TERM_PASSWORD] =
        "your password|current password|your login|network login|your credentials|work account|"
        "company account|ihr passwort|ihrem passwort|aktuellen passwort|ihr kennwort|zugangsdaten|"
        "firmenkonto|votre mot de passe|vos identifiants|compte professionnel|su contraseña|"
        "tu contraseña|sus credenciales|cuenta corporativa|sua senha|suas credenciais|"
        "conta corporativa|wachtwoord|inloggegevens|werkaccount|sua password|tua password|"
        "password attuale|credenziali|account aziendale",
    [TERM_SALARY] =
        "payroll|salary|salaries|paycheck*|pay check|paycheque|wages|next pay|my pay|payday|"
        "pay period|pay date|"
        "gehalt*|lohn|lohnzahlung|lohnabrechnung|"
        "salaire*|paie|"
        "nómina|sueldo|salario|"
        "folha de pagamento|ordenado|vencimento|"
        "salaris*|loon|"
        "stipendio|busta paga|"
        "給与|給料|工资|薪资|薪水",
    [TERM_CURRENCY] =
        "$|€|£|¥|usd|eur|euro|euros|gbp|cad|aud|chf|dollar*|btc|usdt|reais|円|元",
    [TERM_BANK_ACCOUNT] =
        "bank account*|bank detail*|bank info*|bank data|bank coordinates|banking detail*|"
        "banking info*|banking partner|banking provider|banking arrangement*|banking instruction*|"
        "banking relationship|to a new bank|with a new bank|our new bank|my new bank|"
        "now bank with|now banking with|moved to another bank|switched to another bank|"
        "moved to a different bank|switched to a different bank|changed bank*|switched bank*|"
        "moved bank*|changing bank*|switching bank*|change of bank*|changed our bank*|"
        "changed my bank*|switched our bank*|switched my bank*|iban|direct deposit*|dd info*|"
        "dd details|wire instruction*|wiring instruction*|wire details|wire info*|"
        "wire transfer details|wire transfer instruction*|ach detail*|ach info*|ach instruction*|"
        "remittance detail*|remittance info*|remittance instruction*|remittance account|"
        "payment instruction*|receiving account|receiving bank|beneficiary account|"
        "beneficiary details|routing number|sort code|account on the invoice|account on file|"
        "paycheck account|salary account|payroll account|"
        "bankverbindung*|bankdaten|bankkonto|kontoverbindung*|kontodaten|hausbank|bankwechsel|"
        "kontowechsel|neue bank|neuen bank|anderen bank|bank gewechselt|gehaltskonto|"
        "geschäftskonto|empfängerkonto|"
        "coordonnées bancaires|compte bancaire|rib|domiciliation bancaire|références bancaires|"
        "informations bancaires|relevé d'identité bancaire|nouvelle banque|changé de banque|"
        "changement de banque|établissement bancaire|"
        "datos bancarios|cuenta bancaria|entidad bancaria|número de cuenta|nuevo banco|"
        "cambiado de banco|cambio de banco|cambié de banco|"
        "dados bancários|conta bancária|domicílio bancário|novo banco|mudamos de banco|"
        "mudámos de banco|mudei de banco|troquei de banco|mudança de banco|chave pix|"
        "conta salário|"
        "rekeningnummer*|bankrekening*|bankgegevens|bankrelatie|nieuwe bank|andere bank|van bank|"
        "coordinate bancarie|conto bancario|conto corrente|dati bancari|nuova banca|"
        "cambiato banca|appoggio bancario|banca d'appoggio|istituto bancario|"
        "振込先|振込口座|銀行口座|送金先|取引銀行|收款账|收款帐|收款帳|收款银行|银行账|银行帐|"
        "銀行帳|开户行|工资卡",
    [TERM_ACCOUNT_NUMBER] =
        "iban|bic|following account|account below|folgendes konto|folgende konto|compte suivant|"
        "compte ci-dessous|siguiente cuenta|cuenta siguiente|seguinte conta|volgende rekening|"
        "seguente conto|swift|sort code|routing|account number|account no|kontonummer|口座番号|"
        "账号",
    [TERM_PLAIN_ACCOUNT] =
        "account|konto|compte|cuenta|conta|rekening|conto|口座|账户",
    [TERM_MY_SALARY] =
        "my salary|my pay|my paycheck*|my wages|my payroll|my next pay*|mein gehalt|mein lohn|"
        "meinen lohn|mon salaire|ma paie|mi nómina|mi sueldo|mi salario|meu salário|meu ordenado|"
        "mijn salaris|mijn loon|mio stipendio",
    [TERM_OTHER_ACCOUNT] =
        "our new account|my new account|to the new account|into the new account|to a new account|"
        "into a new account|to a different account|into a different account|to another account|"
        "alternative account|alternate account|subsidiary account|our other account|"
        "our updated account|new account details|new account info*|updated account details|"
        "revised account details|"
        "unser neues konto|mein neues konto|auf das neue konto|auf ein anderes konto|"
        "auf ein neues konto|auf folgendes neue*|neue kontonummer|"
        "notre nouveau compte|mon nouveau compte|sur le nouveau compte|sur un autre compte|"
        "sur un nouveau compte|"
        "nuestra nueva cuenta|mi nueva cuenta|a la nueva cuenta|en la nueva cuenta|a otra cuenta|"
        "en otra cuenta|"
        "nossa nova conta|minha nova conta|para a nova conta|na nova conta|para outra conta|"
        "onze nieuwe rekening|mijn nieuwe rekening|de nieuwe rekening|een andere rekening|"
        "nostro nuovo conto|mio nuovo conto|sul nuovo conto|su un altro conto|"
        "新しい口座|新口座|新账户|新账号|新帳戶",
    [TERM_CHANGE] =
        "new|chang*|updat*|switch*|moved|amend*|revised|replac*|different|another|alternat*|"
        "no longer|closed|frozen|under audit|being audited|"
        "neue*|geändert*|ändert|ändern|änderung*|aktualisier*|gewechselt|wechsel*|umgestellt|"
        "bankwechsel|kontowechsel|anderen|nicht mehr|"
        "nouve*|modifié|modifiée|modifiés|modifiées|modifier|modification de*|modification du|"
        "mise à jour|mis à jour|mettre à jour|"
        "nuev*|cambi*|actualiz*|actualic*|ya no|"
        "novo|nova|novos|novas|altera*|alterou|atualiz*|mudou|mudança|mudaram|mudamos|mudei|mudar|"
        "troc*|"
        "nieuw*|gewijzigd*|wijzig*|verander*|overgestapt|aangepast|aanpass*|andere|gewisseld|"
        "nuov*|variazion*|variat*|aggiorn*|"
        "変更|変わ|新し|变更|變更|更改|更换|更換|新的",
    [TERM_GIFT_CARD] =
        "gift card*|giftcard*|gift certificate*|gift voucher*|itunes card*|steam card*|"
        "steam wallet|google play card*|apple card*|razer gold|prepaid card*|amazon card*|"
        "amazon voucher*|"
        "geschenkkarte*|gutscheinkarte*|guthabenkarte*|geschenkgutschein*|paysafecard*|"
        "carte cadeau|cartes cadeau*|coupons pcs|transcash|"
        "tarjeta regalo|tarjetas regalo|tarjeta de regalo|tarjetas de regalo|"
        "cartão presente|cartões presente|cartões-presente|vale-presente|vales-presente|"
        "cartões de oferta|"
        "cadeaukaart*|cadeaubon*|tegoedkaart*|"
        "carta regalo|carte regalo|buoni regalo|buono regalo|"
        "ギフトカード|プリペイドカード|礼品卡|禮品卡|购物卡",
    [TERM_BUY] =
        "buy|purchase|pick up|get me|get some|get them|you get|need|grab|scratch*|send me|"
        "the codes|"
        "kauf*|besorg*|brauche|benötige|rubbel*|"
        "achet*|besoin|gratte*|"
        "compr*|necesito|consegui*|rasca*|"
        "preciso|raspe|"
        "koop|kopen|halen|nodig|"
        "acquist*|bisogno|servono|"
        "購入|買っ|购买|購買|买",
    [TERM_FAVOUR] =
        "i need|need you to|can you|could you|would you|will you|send me|get me|for me|reimburs*|"
        "pay you back|scratch*|email me|e-mail me|forward me|"
        "ich brauche|ich benötige|können sie|könnten sie|kannst du|könntest du|schicken sie mir|"
        "schick mir|für mich|"
        "j'ai besoin|pouvez-vous|pourriez-vous|peux-tu|pourrais-tu|envoyez-moi|envoie-moi|"
        "rembourse|"
        "necesito|podrías|podría|puedes comprar|envíame|mándame|"
        "preciso|poderia|pode comprar|me envie|me mande|"
        "ik heb|kun je|kunt u|zou je|stuur me|mail me|stuur mij|voor mij|"
        "ho bisogno|mi servono|potresti|puoi comprare|puoi acquistare|mandami|inviami|"
        "もらえ|ほしい|帮我|幫我|发给我",
    [TERM_OTHER_OBJECT] =
        "address*|office*|premises|price*|catalog*|website|logo|phone*|telephone|terms|manager|"
        "representative|contact person|year|order|orders|customer*|password*|"
        "we are new to you*|we're new to you*|i am new to you*|"
        "supplier*|vendor*|client|clients|lieferant*|kunde*|fournisseur*|proveedor*|cliente*|"
        "fornecedor*|leverancier*|klant*|fornitor*|"
        "anschrift|adresse*|preis*|ansprechpartner*|domicilio|dirección|precio*|endereço|morada|"
        "adres|indirizzo|sede|住所|地址|"
        "new york|new jersey|new zealand|new mexico|new hampshire|new orleans|new delhi|"
        "new england|new south wales|new street|new road|nueva york|nuevo león|nova iorque|"
        "nova scotia|novo hamburgo",
    [TERM_NEGATION] =
        "not|no change*|haven't|hasn't|won't|don't|doesn't|didn't|unchanged|the same|"
        "nicht|kein*|unverändert|"
        "pas|aucun*|inchangé*|"
        "no ha|no han|no hemos|no cambi*|no se|ningún|ninguna|sin cambio*|"
        "não|nenhum*|inalterad*|"
        "niet|geen|ongewijzigd|"
        "non|nessun*|invariat*|"
        "ありません|ございません|しません|没有|沒有|不会|不會|未",
    [TERM_UNCHANGED] =
        "remain|remains|stay the same|stays the same|the same|unchanged|bleib*|unverändert|reste|"
        "restent|inchangé*|sigue siendo|siguen siendo|mismo|misma|continua o mesmo|"
        "continuam os mesmos|permanece*|blijf*|ongewijzigd|resta|restano|riman*|invariat*|従来|"
        "不变",
    [TERM_NOTE] =
        "note from|note to|seller note|personal message|message from|memo|mitteilung des|"
        "nachricht von|note du|message de|nota del|nota do|mensaje de|mensagem de|bericht van|"
        "messaggio di",
    [TERM_WARNING] =
        "always call|always phone|always verify|always confirm|always check|verify change*|"
        "confirm change*|never|beware|be aware of|be alert|be wary|be vigilant|be suspicious|"
        "if you receive|if you get|if you are told|if you are asked|if you are notified|"
        "if you are contacted|if anyone|if someone|should you receive|if our|should our|"
        "if we ever|in the event|any email|any e-mail|any message|any request|any notif*|"
        "any change*|any communication|claiming|purport*|pretend*|fraudster*|scammer*|criminals|"
        "cybercrim*|not notify|not inform|not advise|not tell|not announce|no plans|no intention|"
        "how to|"
        "niemals|nie|sollten sie eine|sollte sich|falls sie eine|wenn sie eine|betrüger*|"
        "angeblich*|vorsicht|"
        "jamais|si vous recevez|méfiez*|tout changement|toute demande|toute modification|prétend*|"
        "escroc*|fraudeur*|"
        "nunca|jamás|si recibe*|desconfíe|cualquier cambio|cualquier correo|cualquier solicitud|"
        "estafador*|"
        "se receber|caso receba|desconfie|qualquer alteração|qualquer mudança|qualquer pedido|"
        "golpista*|"
        "nooit|als u een|mocht u|ontvangt u een|oplichter*|fraudeurs|"
        "non comunicheremo|non cambieremo|non chiederemo|se ricev*|qualora|diffida*|"
        "qualsiasi variazione|qualsiasi richiesta|truffator*|"
        "詐欺|ことはありません|ことはございません|诈骗|詐騙|绝不|如收到|谨防",
    [TERM_BY_MAIL] =
        "by email|by e-mail|via email|via e-mail|via mail|over email|per e-mail|per mail|"
        "per email|par e-mail|par email|par mail|par courriel|por correo|por e-mail|por email|"
        "tramite e-mail|tramite email",
    [TERM_OUR] =
        "our|we|unser*|wir|nous|hemos|wij|abbiamo|notre|nos|nuestr*|nossa|nossas|nosso|nossos|ons|"
        "onze|nostr*|弊社|当社|我司|我公司",
    [TERM_REQUEST] =
        "please|kindly|my|i have|i've|i would|i'd|i'll|i will|i am|i'm|i want|i need|i recently|"
        "i just|i changed|i switched|your records|below|attached|enclosed|from now on|"
        "going forward|effective immediately|future payments|future invoices|all payments|"
        "bitte|mein|meine|meiner|ich|ab sofort|anbei|künftig*|zukünftig*|"
        "veuillez|merci de|mon|mes|j'ai|ci-joint*|ci-dessous|désormais|"
        "favor|rogamos|mi|mis|he cambiado|adjunt*|a partir de|"
        "meu|meus|minha|mudei|troquei|segue*|anexo|pedimos|informamos|solicit*|"
        "gelieve|graag|mijn|ik|voortaan|bijgaand|verzoek*|"
        "prega|preghiamo|mio|mie|ho cambiato|allegat*|comunichiamo|informiamo|segnaliamo|"
        "ください|お願い|请|請",
    [TERM_YOUR] =
        "your|their|his|her|"
        "ihre|ihrer|ihr|ihres|deine|deiner|dein|"
        "votre|vos|ton|tes|"
        "su|sus|tu|tus|"
        "seu|seus|sua|suas|"
        "uw|jouw|je|"
        "tuo|tua|tuoi|tue|suo|suoi|sue|vostr*|"
        "お客様|您的|你的",
    [TERM_CALL] =
        "call*|helpline|help line|help desk|helpdesk|toll*|reach us|reach out|reach our|contact*|"
        "dial*|hotline|ring us|ring our|phone us|phone our|speak to|speak with|talk to|in touch|"
        "let us know|connect with|customer care|support line|support number|"
        "rufen|anrufen|kontaktieren|wenden sie sich|"
        "appele*|joindre|composez|"
        "llam*|comuníquese|"
        "ligue|ligar|contate|contato|telefone para|"
        "bel|bellen|"
        "chiam*|contatt*|"
        "お電話|ご連絡|致电|拨打|撥打|请联系",
    [TERM_PHONE_LABEL] =
        "phone*|support|billing|desk|department|team|tel|tele*|電話|电话|客服",
    [TERM_DISPUTE] =
        "cancel*|refund*|dispute*|authoriz*|authoris*|unauthori*|did not|didn't|not you|"
        "reverse th*|stop th*|money back|"
        "storn*|widerruf*|widersprech*|kündig*|rückerstatt*|"
        "rembours*|annul*|contester|opposition|résili*|"
        "reembols*|anular|estorn*|contestar|"
        "terugbetal*|opzeg*|"
        "rimbors*|disdire|disdetta|"
        "キャンセル|解約|返金|取消|退款|退订",
    [TERM_REPUDIATION] =
        "not authori*|didn't authori*|haven't authori*|not make this|not make the|"
        "didn't make this|didn't make the|not made this|haven't made this|not made by you|"
        "wasn't made by you|not place this|didn't place this|not placed this|haven't placed this|"
        "not placed by you|not order this|didn't order this|not request this|didn't request this|"
        "not purchase this|didn't purchase this|not initiate*|didn't initiate*|not approve this|"
        "didn't approve this|not recogni*|don't recogni*|wasn't you|isn't you|was not you|"
        "is not you|not you call|not you reach|not you ring|not your order|not your purchase|"
        "not you contact|not done by you|wasn't done by you|is unauthori*|was unauthori*|"
        "unauthorized charge*|unauthorized trans*|unauthorised charge*|unauthorised trans*|"
        "unauthorized purchase|unauthorized payment|not you please|"
        "nicht autorisiert|nicht veranlasst|nicht von ihnen|nicht getätigt|nicht bestellt|"
        "pas autoris*|pas à l'origine|pas effectué|ne reconnaissez pas|"
        "no autoriz*|no reconoce*|no ha realizado|no ha autorizado|no realizó|no fue usted|"
        "não autoriz*|não reconhe*|não foi você|não realizou|"
        "niet geautoriseerd|niet herkent|niet zelf|niet gedaan|niet door u|"
        "non hai autorizz*|non ha autorizz*|non riconosc*|non hai effettuato|non sei stato tu|"
        "心当たりのない|心当たりがない|身に覚え|非本人|不是您本人",
    [TERM_DEBIT] =
        "been charged|was charged|be charged|have charged|successfully charged|debited|deducted|"
        "auto-debit*|been billed|be billed|charged to your|on your statement|"
        "on your bank statement|in your statement|auto debit*|"
        "abgebucht|belastet|débité*|prélev*|cobrad*|cargad*|debitad*|afgeschreven|addebit*|"
        "引き落と|引落|扣款|扣费|扣除",
    [TERM_RENEWAL] =
        "renew*|autorenew*|verlänger*|renouvel*|renova*|renueva*|verleng*|rinnov*|自動更新|续费|"
        "续订|續訂",
    [TERM_REFUND] =
        "refund*|money back|reverse th*|erstatt*|rückerstatt*|rembours*|reembols*|estorn*|"
        "terugbetal*|rimbors*|返金|退款",
    [TERM_SCAM_PRODUCT] =
        "antivirus|anti-virus|norton*|mcafee|mc afee|geek squad|geeksquad|lifelock|life lock|"
        "webroot|total protection|total security|windows defender|firewall protection|"
        "network shield|kraken|binance|blockchain|bitcoin*|btc|coinbase|ethereum|usdt",
    [TERM_SELF_SERVICE] =
        "account settings|account page|from your account page|in your account at|in my account|"
        "my account|manage your subscription*|manage subscription*|manage your plan|"
        "customer portal|online account|signing in|logging in|sign in to|log in to|log into|"
        "or visit|or go to|or online|within 14 days|within 30 days|within 60 days|refund policy|"
        "money-back guarantee|turn off auto*|any time|anytime|"
        "kundenkonto|kundenportal|kontoeinstellungen|jederzeit|"
        "espace client|à tout moment|"
        "área de cliente|cualquier momento|"
        "área do cliente|qualquer momento|"
        "mijn account|op elk moment|"
        "area clienti|qualsiasi momento|"
        "マイページ|いつでも|随时",
    [TERM_FORWARD] =
        "fwd|fw|forwarded message|original message|wg|weitergeleitete nachricht|tr|"
        "message transféré|rv|mensaje reenviado|enc|mensagem encaminhada|doorgestuurd bericht|"
        "messaggio inoltrato|転送|转发",
    [TERM_RELAY] =
        "sent you|shared|attached a document|attached a presentation|invited you|invites you|"
        "been invited|invitation from|mentioned you|assigned you|added a comment|left a comment|"
        "commented on|left you a|note from|note to customer|note to recipient|seller note|"
        "personal message|invoice from|estimate from|money request|request for money|"
        "requested a payment|requests your signature|requested your signature|"
        "for filling out|for filling in|copy of your message|copy of your response*|copy of your submission|"
        "freigegeben|mit ihnen geteilt|mit dir geteilt|hat ihnen ein*|hat dir ein*|"
        "hat sie eingeladen|lädt sie|sie wurden eingeladen|mitteilung des|kopie ihrer nachricht|"
        "a partagé|vous a envoyé|vous a invité|vous invite|vous a mentionné|note du vendeur|"
        "copie de votre message|"
        "ha compartido|compartió|le ha enviado|te ha enviado|le envió|te envió|ha invitado|"
        "nota del vendedor|copia de su mensaje|"
        "compartilhou|anexou|partilhou|enviou um|enviou uma|convidou você|convidou-o|"
        "nota do vendedor|cópia da sua mensagem|"
        "met u gedeeld|met je gedeeld|heeft u een|heeft je een|uitgenodigd|kopie van uw bericht|"
        "ha condiviso|ti ha inviato|le ha inviato|ti ha invitato|nota del venditore|"
        "copia del tuo messaggio|"
        "共有しました|招待しました|招待されて|与您共享|與您共用|邀请您|分享了",
    [TERM_GREETING] =
        "hi|hello|hey|dear|hallo|guten tag|liebe|lieber|sehr geehrte*|bonjour|hola|estimad*|olá|"
        "prezad*|beste|ciao|gentile",
    [TERM_SIGN_UP] =
        "signing up|creating an account|creating your account|verification code|confirmation code|"
        "for applying|have submitted|for registering|for subscribing|for joining|"
        "your registration|confirm your email|confirm your e-mail|confirm your subscription|"
        "verify your email|activate your account|account has been created|account was created|"
        "for contacting us|received your message|received your request|received your enquiry|"
        "received your inquiry|"
        "registrierung|ihre anmeldung|deine anmeldung|ihre anfrage|"
        "votre inscription|votre demande|"
        "registrarte|registrarse|su registro|su consulta|"
        "seu cadastro|sua inscrição|seu contato|"
        "aanmelding|registratie|"
        "registrazione|iscrizione",
    [TERM_FORM] =
        "contact form|web form|webform|website form|enquiry form|inquiry form|request form|"
        "feedback form|booking form|form submission|form entry|form response|new submission|"
        "new entry|new enquiry|new inquiry|new lead|contact request|website enquiry|"
        "website inquiry|website contact|contact page|contact us form|your website|the website|"
        "wordpress|"
        "kontaktformular|kontaktanfrage|webformular|anfrageformular|neue anfrage|"
        "formulaire|demande de contact|"
        "formulario|solicitud de contacto|nueva consulta|"
        "contato pelo site|contato do site|"
        "contactformulier|webformulier|contactaanvraag|"
        "modulo di contatto|modulo contatti|richiesta di contatto|"
        "フォーム|表单|表單|网站留言",
    [TERM_FIELD_LABEL] =
        "name|first name|last name|full name|your name|email|e-mail|your email|phone|telephone|"
        "company|subject|message|your message|comment*|enquiry|inquiry|question|from|"
        "vorname|nachname|telefon*|firma|betreff|nachricht|ihre nachricht|"
        "nom|prénom|courriel|société|objet|sujet|"
        "nombre|apellido*|correo|empresa|asunto|mensaje|"
        "nome|assunto|mensagem|"
        "naam|telefoon*|bedrijf|onderwerp|bericht|"
        "cognome|azienda|oggetto|messaggio|"
        "お名前|氏名|メール|電話|お問い合わせ|姓名|邮箱|电话|留言",
    [TERM_LURE_DOCUMENT] =
        "remittance*|payment advice|payment copy|proof of payment|ach payment|ach confirmation|"
        "eft payment|wire confirmation|swift copy|voicemail|voice message|new fax|efax|"
        "revised compensation|compensation adjustment|"
        "salary increase|salary adjustment|pay raise|bonus payout|disbursement|"
        "zahlungsavis|zahlungsbestätigung|überweisungsbeleg|sprachnachricht|gehaltserhöhung|"
        "avis de paiement|avis de virement|preuve de paiement|message vocal|"
        "comprobante|aviso de pago|mensaje de voz|"
        "comprovante|comprovativo|mensagem de voz|"
        "betalingsbewijs|betaalspecificatie|spraakbericht|"
        "avviso di pagamento|contabile bonifico|messaggio vocale|"
        "送金通知|支払通知|付款通知|汇款凭证|水单|补贴",
    [TERM_PROTECTED_DOCUMENT] =
        "secured|secure document*|secure file*|secure pdf|secure fax|encrypted document*|"
        "encrypted file*|encrypted pdf|protected document*|protected file*|protected pdf|"
        "gesicherte*|verschlüsseltes dokument|geschütztes dokument|"
        "document sécurisé|document protégé|document chiffré|"
        "documento seguro|documento protegido|documento cifrado|"
        "beveiligd document|versleuteld document|"
        "documento protetto|documento sicuro|"
        "暗号化された|加密文件|加密文档",
    [TERM_PRIZE] =
        "you have won|you've won|lucky winner|your prize|lottery|jackpot|claim your prize|"
        "claim your reward*|claim your funds|claim your bonus|claim your tokens|unclaimed|"
        "withdraw your|your payout|airdrop|free spins|compensation fund|your bitcoin*|your btc|"
        "your crypto*|your coin*|your winnings|your earnings|"
        "sie haben gewonnen|du hast gewonnen|"
        "avez gagné|ha ganado|has ganado|você ganhou|hebt gewonnen|hai vinto|"
        "当選|中奖|中獎",
    [TERM_REWARD] =
        "been selected|been chosen|you were selected|congratulations|claim your|claim now|claim a|"
        "complimentary|free gift|giveaway|short survey|quick survey|brief survey|our survey|"
        "the survey|start survey|chance to win|exclusive reward*|mystery box|presale|"
        "wurden ausgewählt|wurdest ausgewählt|herzlichen glückwunsch|kurze umfrage|gewinnspiel|"
        "été sélectionné*|félicitations|réclamez|sido seleccionad*|felicidades|enhorabuena|"
        "foi selecionad*|parabéns|resgate agora|resgate seu*|bent geselecteerd|gefeliciteerd|"
        "stato selezionato|congratulazioni",
    [TERM_CRYPTOCURRENCY] =
        "bitcoin*|btc|ethereum|usdt|usdc|xrp|xlm|solana|cryptocurrenc*|crypto wallet*|"
        "crypto asset*|crypto trading|digital assets|airdrop*|presale|token sale|your tokens|"
        "token allocation|token holders|nft|nfts|staking|web3|defi|dapp*|seed phrase|"
        "recovery phrase|your wallet|connect wallet|wallet address|hardware wallet*|"
        "kryptowährung*|ihre wallet|cryptomonnaie*|crypto-monnaie*|criptomoneda*|criptomoeda*|"
        "cryptovaluta|cryptomunt*|criptovalut*|"
        "仮想通貨|暗号資産|ビットコイン|比特币|比特幣|加密货币|加密貨幣",
    [TERM_EXTORTION] =
        "recorded you|recording of you|video of you|videos of you|your webcam|your web cam|"
        "masturbat*|adult website*|adult site*|porn*|hacked your|access to your device*|"
        "trojan virus|my malware|my spyware|all your contacts|"
        "ihre webcam|deine webcam|masturbier*|zugriff auf ihre geräte|votre webcam|masturb*|"
        "accès à vos appareils|su cámara web|tu cámara web|acceso a sus dispositivos|sua webcam|"
        "acesso total ao seu|je webcam|uw webcam|tua webcam|"
        "アダルトサイト|ハッキング|成人网站|色情网站",
    [TERM_ACCESS] =
        "sign in|signin|sign-on|signing in|sign back in|log in|login*|logon|log on|logging in|"
        "log back in|password*|passphrase|passcode|credential*|username|user name|authenticat*|"
        "reauthenticat*|two-factor|two-step|multi-factor|mfa|2fa|sso|mailbox|webmail|work email|"
        "work e-mail|work address|company email|email account|e-mail account|mail account|"
        "office account|microsoft account|your identity|identify yourself|who you are|"
        "your session|revalidat*|"
        "anmelden|anzumelden|anmeldedaten|melden sie sich mit|einloggen|einzuloggen|loggen|"
        "passwort*|kennwort*|zugangsdaten|benutzername*|benutzerkonto|authentifizier*|postfach*|"
        "e-mail-konto|ihre identität|"
        "connectez*|reconnect*|vous connecter|connexion|identifiant*|identifiez*|vous identifier|"
        "mot de passe|authentifi*|messagerie|boîte mail|votre identité|"
        "inicie sesión|iniciar sesión|inicia sesión|inicio de sesión|contraseña*|credencial*|"
        "clave de acceso|su clave|su usuario|identifíquese|autentic*|autentiqu*|buzón|"
        "cuenta de correo|su identidad|"
        "iniciar sessão|inicie sessão|senha|palavra-passe|credenciais|dados de acesso|"
        "caixa de correio|conta de e-mail|sua identidade|"
        "inlog*|in te loggen|aanmelden|aan te melden|meld u aan|wachtwoord*|gebruikersnaam|"
        "postvak|uw identiteit|"
        "acceda|accedete|accedi|effettuare l'accesso|effettui l'accesso|credenzial*|nome utente|"
        "casella di posta|sua identità",
    [TERM_CONFIDENTIAL] =
        "confidential*|in confidence|strictest confidence|secret|secrecy|discretion|discreet*|"
        "privately|keep this private|sensitive|nda|embargo*|under wraps|to yourself|"
        "not yet public|not public|not yet announced|unannounced|not mention|don't mention|"
        "not involve|don't involve|not copy|don't copy|not tell|don't tell|nobody else|"
        "no one else|anyone else|only with me|only to me|need-to-know|"
        "do not call|don't call|do not phone|don't phone|no need to involve|without involving|"
        "usual approval*|normal approval*|skip the approval*|"
        "vertraulich*|geheim*|stillschweig*|verschwiegen*|diskret*|niemand*|für sich behalten|"
        "confidentiel*|discret*|discrète*|à personne|personne d'autre|pour vous seul*|"
        "confidencial*|reservad*|secreto|secreta|discreción|nadie|"
        "sigil*|segredo|discrição|ninguém|"
        "vertrouwelijk*|stilzwijg*|voor uzelf|voor jezelf|"
        "riservat*|confidenzial*|segret*|riserbo|nessuno|discrezione",
    [TERM_DISCLAIMER] =
        "this email|this e-mail|this message|this communication|this transmission|this mail|"
        "attachments|intended|addressee*|recipient*|privileged|in error|may contain|notice|"
        "disclaimer|privacy|personal data|rights reserved|password*|code|"
        "confidential waste|confidential shredding|confidential document shredding|"
        "hesitate|questions|queries|discrepanc*|shortage*|if you need|"
        "diese e-mail|diese nachricht|dieser e-mail|adressat*|empfänger*|irrtümlich|datenschutz*|"
        "ce message|ce courriel|cet e-mail|cet email|destinataire*|par erreur|pièces jointes|"
        "este mensaje|este correo|destinatari*|por error|derechos|datos personales|"
        "esta mensagem|este e-mail|por engano|direitos|"
        "dit bericht|deze e-mail|geadresseerde*|bestemd|"
        "questo messaggio|questa e-mail|presente messaggio|presente comunicazione|per errore|"
        "diritti",
    [TERM_DEADLINE] =
        "today|tonight|this morning|this afternoon|by noon|before noon|by midday|before midday|"
        "before lunch|close of business|close of play|end of day|end of the day|end of business|"
        "eod|cob|cut-off|cutoff|same day|straight away|right now|first thing|by tomorrow|"
        "within hours|cannot wait|can't wait|time-critical|time-sensitive|top priority|"
        "hours unless|"
        "bank closes|by 2pm|by 3pm|by 4pm|before 2pm|before 3pm|before 4pm|unless you pay|"
        "heute|bis mittag|bis morgen|taggleich*|eilig*|eilt|eilüberweisung|schnellstmöglich|"
        "blitzüberweisung|"
        "aujourd'hui|ce jour|ce matin|cet après-midi|ce soir|avant midi|dans la journée|"
        "d'ici demain|urgence|sans attendre|"
        "hoy|esta mañana|esta tarde|mediodía|sin demora|lo antes posible|urgencia|"
        "hoje|esta manhã|meio-dia|fim do dia|o quanto antes|sem demora|"
        "vandaag|vanmiddag|vanochtend|per direct|per omgaande|spoed*|zo snel mogelijk|"
        "oggi|in giornata|stamattina|questo pomeriggio|mezzogiorno|subito|urgenza",
    [TERM_OBLIGATION] =
        "must|need|needs|has to|have to|should|required|make sure|ensure|see that|please|kindly|"
        "can you|could you|asked that|asks that|unless|"
        "muss|müssen|bitte|sollte*|"
        "doit|doivent|devez|faut|veuillez|merci de|impérati*|"
        "debe|deben|tiene que|tienen que|necesit*|necesario|rogamos|por favor|"
        "deve|devem|tem de|têm de|tem que|precis*|"
        "moet|moeten|dient|dienen|graag|gelieve|"
        "devono|dovete|occorre|bisogna|prego|preghiamo",
    [TERM_FINANCE] =
        "bank|banks|banking|bankers|paid|unpaid|payee|owed|owing|money|wired|transferred|remit*|"
        "settled|settlement|billing|bill|bills|ledger|debtor*|creditor*|refund*|credit note|"
        "statement|deposit|sum|cheque*|ach|sepa|bacs|chaps|w-2*|tax forms|voucher*|"
        "payables|arrears|past due|open items|aging report|ageing report|aged debt*|pay run|"
        "you owe|owes|due date*|payout*|receivables|tax|taxes|p60|p60s|payslip*|pay slip*|pay stub*|"
        "how much do|how much is|direct deposit|cut a check|a check out|ssn|ssns|social security number*|"
        "faktur*|betala*|przelew*|"
        "geld|bezahlt|überwiesen|beglichen|offene posten|offenen posten|gutschrift*|zahllauf|"
        "fällig*|summe|anzahlung|gutschein*|"
        "banque*|bancaire*|argent|payé*|réglé*|viré|virés|impayé*|échéance*|somme|acompte|fonds|"
        "bons d'achat|créance*|encours|"
        "banco|bancari*|dinero|pagad*|abonad*|cobro*|vencid*|suma|fondos|anticipo|vales|remesa*|deuda*|adeud*|"
        "dinheiro|pagas|liquida*|quantia|montante|fundos|em aberto|"
        "betaald|betaalronde|betaalrun|verschuldigd*|overgemaakt|overschrijving|creditnota|voorschot|"
        "banca|denaro|pagat*|versament*|scadenz*|somma|acconto|fondi",
    [TERM_BANK] =
        "bank|banks|banking|bankers|details|remit*|payee|beneficiary|factoring|branch|"
        "institution|treasury|records|record|master data|vendor file|supplier file|payments|"
        "funds|"
        "konten|kontos|kontonummer|kreditinstitut*|zahlungsdaten|institut|zahlungsverkehr|"
        "stammdaten|"
        "banque*|bancaire*|coordonnées|affacturage|domiciliation|établissement|fiche|"
        "banco|bancari*|entidad|datos de pago|ficha|sucursal|"
        "nib|dados de pagamento|instituição|"
        "betaalgegevens|betalingsverkeer|crediteurgegevens|"
        "banca|coordinate|istituto|anagrafica",
    [TERM_FORMER] =
        "consolidat*|restructur*|reorganis*|reorganiz*|merged|merger|closes|"
        "earlier account*|earlier bank*|earlier details|earlier instruction*|previously used|"
        "previously provided|previously given|previously supplied|"
        "old|previous|former*|usual|existing|instead|disregard|supersed*|discontinu*|"
        "retired|closing|migrat*|moving|from now on|going forward|henceforth|"
        "with immediate effect|on file|you hold|no longer|not use|stop using|elsewhere|"
        "out of use|out of date|acquired|dormant|obsolete|outdated|cease*|nicht länger|veraltet*|stillgelegt|"
        "n'est plus|ne plus|de siempre|deja de|dejará de|dejó de|deixa de|deixou de|não mais|"
        "niet meer|niet langer|non più|non è più|"
        "alte|alten|altes|bisherig*|früher*|ab sofort|künftig*|zukünftig*|stattdessen|aufgelöst|"
        "geschlossen|anderes|anderen|anderem|"
        "ancien*|précédent*|habituel*|désormais|dorénavant|clôtur*|fermé*|remplac*|autre|évolu*|"
        "antigu*|anterior*|habitual*|a partir de ahora|en adelante|cerrad*|sustitu*|otra|otro|"
        "antig*|a partir de agora|doravante|encerrad*|substitu*|outra|outro|"
        "oude|vorige|gebruikelijke|voortaan|vanaf nu|opgeheven|vervall*|vervang*|"
        "vecchi*|d'ora in poi|d'ora in avanti|chius*|sostitu*|altro|altra|diverso|diversa",
    [TERM_ERRAND] =
        "a favor|a favour|small favo*|your help|your assistance|need you to|help me|small job|"
        "small task|a task|an errand|something for me|handle something|take care of something|"
        "in a meeting|in meetings|tied up|email only|cannot be reached|can't be reached|text me|"
        "at your desk|free right now|are you there|when you see this|when you get this|quick one|"
        "staff list|employee list|"
        "einen gefallen|ihre hilfe|deine hilfe|etwas für mich|in einer besprechung|"
        "in einer sitzung|nicht telefonieren|"
        "un service|votre aide|ton aide|une tâche|en réunion|pas joignable|"
        "un favor|su ayuda|tu ayuda|una gestión|una tarea|en una reunión|"
        "um favor|sua ajuda|tua ajuda|uma tarefa|em reunião|numa reunião|"
        "een gunst|uw hulp|je hulp|iets voor mij|iets voor me|in vergadering|in een vergadering|"
        "un favore|una cortesia|tuo aiuto|suo aiuto|in riunione",
    [TERM_UNSUBSCRIBE] =
        "unsubscrib*|opt out|opt-out|email preferences|stop receiving|fewer emails|mailing list|"
        "abbestell*|abmelden|"
        "désinscri*|désabonn*|"
        "darse de baja|darte de baja|"
        "descadastr*|cancelar a subscrição|"
        "afmelden|uitschrijven|"
        "disiscri*|annulla l'iscrizione",
};
// clang-format on
