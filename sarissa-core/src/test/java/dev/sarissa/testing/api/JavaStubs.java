package dev.sarissa.testing.api;

import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javassist.bytecode.ClassFile;
import javassist.bytecode.Descriptor;
import javassist.bytecode.ExceptionsAttribute;
import javassist.bytecode.FieldInfo;
import javassist.bytecode.MethodInfo;
import javassist.bytecode.SignatureAttribute;

/** Turns a {@link JavaListing} into a jar of classes without code, as japicmp compares only jars. */
final class JavaStubs {
    private static final String GENERIC = "(?: // (?<generic>\\S+))?";
    private static final Pattern HEADER = Pattern.compile(
            "(?<flags>[a-z ]+) (?<name>\\S+) extends (?<parent>\\S+)(?: implements (?<interfaces>[^/]+))?" + GENERIC);
    private static final Pattern MEMBER = Pattern.compile("  (?<flags>[a-z ]+) (?<type>[^ (]+) (?<name>[^ (]+)"
            + "(?:\\((?<parameters>.*?)\\)(?: throws (?<throws>[^/]+))?)?" + GENERIC);

    private JavaStubs() {}

    static byte[] jar(List<String> listing) {
        List<ClassFile> classes = new ArrayList<>();
        for (String line : listing) {
            if (line.startsWith(" ")) {
                addMember(classes.get(classes.size() - 1), match(MEMBER, line));
            } else {
                classes.add(newClass(match(HEADER, line)));
            }
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JarOutputStream jar = new JarOutputStream(bytes)) {
            for (ClassFile type : classes) {
                jar.putNextEntry(new JarEntry(type.getName().replace('.', '/') + ".class"));
                type.write(new DataOutputStream(jar));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static Matcher match(Pattern pattern, String line) {
        Matcher parts = pattern.matcher(line);
        if (!parts.matches()) {
            throw new IllegalArgumentException("Not a line of a listing: " + line);
        }
        return parts;
    }

    private static ClassFile newClass(Matcher line) {
        ClassFile type = new ClassFile(false, line.group("name"), line.group("parent"));
        type.setAccessFlags(flags(line));
        type.setInterfaces(names(line.group("interfaces")));
        if (line.group("generic") != null) {
            type.addAttribute(generic(type, line));
        }
        return type;
    }

    private static void addMember(ClassFile type, Matcher line) {
        if (line.group("parameters") == null) {
            FieldInfo field = new FieldInfo(type.getConstPool(), line.group("name"), descriptor(line.group("type")));
            field.setAccessFlags(flags(line));
            if (line.group("generic") != null) {
                field.addAttribute(generic(type, line));
            }
            type.addField2(field);
            return;
        }
        String parameters = Stream.of(names(line.group("parameters")))
                .map(JavaStubs::descriptor)
                .collect(joining("", "(", ")"));
        MethodInfo method =
                new MethodInfo(type.getConstPool(), line.group("name"), parameters + descriptor(line.group("type")));
        method.setAccessFlags(flags(line));
        ExceptionsAttribute thrown = new ExceptionsAttribute(type.getConstPool());
        thrown.setExceptions(names(line.group("throws")));
        method.setExceptionsAttribute(thrown);
        if (line.group("generic") != null) {
            method.addAttribute(generic(type, line));
        }
        type.addMethod2(method);
    }

    private static SignatureAttribute generic(ClassFile type, Matcher line) {
        return new SignatureAttribute(type.getConstPool(), line.group("generic"));
    }

    private static int flags(Matcher line) {
        List<String> words = List.of(line.group("flags").split(" "));
        return JavaListing.FLAGS.stream()
                .filter(flag -> words.contains(flag.getKey()))
                .mapToInt(Map.Entry::getValue)
                .sum();
    }

    private static String[] names(String list) {
        return list == null || list.isEmpty() ? new String[0] : list.split(", ");
    }

    private static String descriptor(String type) {
        return type.endsWith("[]") ? "[" + descriptor(type.substring(0, type.length() - 2)) : Descriptor.of(type);
    }
}
