package dev.sarissa.server.internal.flight;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateFactory;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a key that is not its certificate's. Netty would start with one, and then fail every handshake. */
public final class KeyPairCheck {
    private static final Map<String, String> SIGNATURES = Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");
    private static final Pattern KEY = Pattern.compile("-BEGIN PRIVATE KEY-+([^-]+)");
    private static final Pattern CERTIFICATE = Pattern.compile("-BEGIN CERTIFICATE-+([^-]+)");

    private KeyPairCheck() {}

    /** Whether the key is known not to be that of the chain's first certificate. */
    public static boolean mismatched(Path certificates, Path key) throws IOException, GeneralSecurityException {
        Matcher certificate = CERTIFICATE.matcher(Files.readString(certificates, ISO_8859_1));
        Matcher secret = KEY.matcher(Files.readString(key, ISO_8859_1));
        if (!certificate.find() || !secret.find()) {
            return false;
        }
        PublicKey known = CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(content(certificate)))
                .getPublicKey();
        String algorithm = SIGNATURES.get(known.getAlgorithm());
        if (algorithm == null) {
            return false;
        }
        try {
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(KeyFactory.getInstance(known.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(content(secret))));
            byte[] signed = signature.sign();
            signature.initVerify(known);
            return !signature.verify(signed);
        } catch (InvalidKeySpecException | SignatureException ofAnotherKindOrSize) {
            return true;
        }
    }

    private static byte[] content(Matcher block) {
        return Base64.getMimeDecoder().decode(block.group(1));
    }
}
