/*
 * Stop word lists: articles, pronouns, prepositions, conjunctions and auxiliaries. They are also
 * used for language detection.
 */
#include "features/text/languages.h"

const Language languages[LANGUAGE_COUNT] = {
    {"en", "the an this that these those some any each such both other "
           "me my we us our you your he him his she her it its they them their who whom which what "
           "of to in on at by for from with about into over under between through up out off as "
           "and or but if so than then because while when where how why there here also too very "
           "not no nor am is are was were be been being have has had do does did "
           "will would can could should ll ve re don"},
    {"de", "der die das den dem des ein eine einen einem einer eines dies diese dieser dieses "
           "diesem diesen ich mich mir mein meine du dich dir dein deine er sie es ihn ihm ihnen "
           "ihr ihre ihren ihrem ihrer ihres wir uns unser unsere unseren unserem unserer sich "
           "in im an am auf aus bei beim bis durch für mit nach über um unter von vom vor zu zum "
           "zur und oder aber als wenn weil dass daß ob wie was wer so auch noch nur hier nicht "
           "bin ist sind war waren sein habe hat haben wird werden wurde wurden kann können"},
    {"pt", "os as um uma uns umas este esta estes estas esse essa isso isto aquele "
           "eu me meu minha você vocês ele ela eles elas lhe se seu sua seus suas nós nosso nossa "
           "de do da dos das em no na nos nas ao aos à às por pelo pela para com sem até entre "
           "ou mas que como quando qual porque mais muito já também não aqui "
           "são foi ser será está estão estamos tem ter há"},
    {"fr", "le la les un une des du ce cet cette ces je me mon ma mes tu te ton ta tes il elle "
           "ils elles on se son sa ses lui leur leurs nous notre nos vous votre vos "
           "de au aux en dans sur sous par pour avec sans chez et ou où mais donc si que qui qu "
           "dont comme ne pas plus très ici suis est sommes êtes sont été être sera ai avons avez "
           "ont avoir"},
    {"es", "el la los las lo un una unos unas este esta estos estas ese esa eso esto "
           "yo me mi mis tú te tu tus él ella ellos usted ustedes le les se su sus nos nosotros "
           "nuestro nuestra de del al en con sin por para sobre entre hasta desde "
           "pero si que qué como cuando donde porque más muy ya también no aquí "
           "es son fue ser sido será está están estamos ha han hemos hay tiene"},
    {"nl", "de het een dit dat deze die ik mij mijn je jij jou jouw uw hij zij ze hem haar hun we "
           "wij ons onze zich van in op aan met voor naar bij door over uit om te tot "
           "en of maar als dan omdat want dus wat wie hoe er hier ook nog al niet geen "
           "ben bent is zijn was waren heb hebt heeft hebben wordt worden werd kan kunt kunnen "
           "zal zullen"},
    {"it", "il lo la gli le un uno una questo questa questi queste quello io mi mio mia tu ti tuo "
           "tua tuoi lui lei si suo sua noi ci nostro nostra voi vi vostro vostra loro "
           "di del dello della dei degli delle dell al alla ai alle da dal dalla in nel nella con "
           "su sul sulla per tra ed ma se che chi come quando perché più anche non qui "
           "sono sei siamo era essere stato stata sarà ho hai ha abbiamo hanno"},
};
