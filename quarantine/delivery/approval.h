/* The values of the release_approval setting. */
#pragma once

/* Selects which releases by a recipient require the administrator's approval. */
typedef enum {
    APPROVAL_NEVER,
    APPROVAL_PHISH, /* Approval is required unless the verdict is `suspect`. */
    APPROVAL_ALWAYS,
} Approval;
